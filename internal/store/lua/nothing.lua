-- Lets commit wait for a replica with nothing of its own to write.
return 1
