-- Adds the jobs that are not there, and gives their ids.
return add_jobs()
