package main

// A step is a request with its body, a console form with its fields, or a command. $n counts the rounds, and other
// values come from survey_data.go or an earlier step.
//
//	ana: STEP                uses her key, and not the admin's
//	REQUEST refused          wants a conflict
//	STEP until TEXT          repeats a request until its reply has the text, or stops a command that has printed it
//	STEP => NAME after TEXT  keeps, as $NAME, the word that follows the text in the reply

// surveyFilling repeats each part its times for each unit of scale, or else takes it once.
var surveyFilling = []struct {
	times int
	steps string
}{
	{0, `
PATCH /admin/users/admin {"password":"$password"}
POST /admin/users {"name":"ana","roles":["author","reviewer"]}
POST /admin/keys {"name":"ana","role":"reviewer","user":"ana"} => ana after "key"
PUT /admin/sources/registry {"kind":"http","base_url":"$mock"}
assay push scripts
POST /admin/algorithms/check_digits/versions/1/activate
POST /admin/algorithms/company_age/versions/1/activate
POST /admin/algorithms/linked_companies/versions/1/activate
POST /admin/algorithms/ownership/versions/1/activate
POST /admin/algorithms/registry_status/versions/1/activate
POST /admin/algorithms/restricted_activity/versions/1/activate
POST /admin/algorithms/watch_list/versions/1/activate`},
	{10, `
POST /admin/algorithms $live -- $n => old after "version"
POST /admin/algorithms/long/versions/$old/activate
POST /admin/algorithms/long/versions/1/backtests
PUT /admin/lists/editions [{"name":"Listed","edition":$n}]
POST /admin/users {"name":"user$n","roles":["reviewer"]}
POST /admin/keys {"name":"key$n","role":"reviewer","user":"user$n"}
POST /admin/holds {"document":"held$n","reason":"A dispute"}`},
	{2, `
POST /admin/algorithms return {name="rare$n", should_run_for="company.sector == $n", generate_context=function() return {} end, evaluate_context=function() return "positive" end}
POST /admin/algorithms/rare$n/versions/1/activate
POST /admin/algorithms $live -- awaits $n => awaiting after "version"
POST /admin/algorithms/long/versions/$awaiting/review_request`},
	{1, `
POST /admin/leaderboards {"name":"board$n","size":1000,"where":"company.sector >= $n"}
POST /admin/webhooks {"name":"hook$n","url":"$mock/hook","where":"company.sector % 10 == $n"}
PUT /admin/sources/source$n {"kind":"http","base_url":"$mock"}`},
	{0, `
PUT /admin/lists/sanctions ${sanctions.csv}
POST /admin/algorithms ${long.lua} => draft after "version"
POST /admin/algorithms/long/versions/$draft/comments {"body":"$text"} => thread after "id"
POST /admin/algorithms/long/versions/$draft/comments {"body":"Why?"} => reply after "id"
PUT /admin/lists/desk [{"name":"Namesake"}]
POST /admin/algorithms return {name="namesakes", should_run_for="company.name == 'Namesake'", lists={"desk"}, generate_context=function(c, world) return world.search("desk", c.name) end, evaluate_context=function(hits) return hits[1] and "negative" or "positive" end}
POST /admin/algorithms/namesakes/versions/1/activate
POST /admin/algorithms return {name="desk", algorithms={"namesakes"}, decide=function() return "review" end}
POST /admin/algorithms/desk/versions/1/activate
POST /score_evaluations?policy=desk ${companies.json}
POST /score_evaluations $stored`},
	{30, `
ana: POST /admin/algorithms/long/versions/$draft/comments {"body":"Remarque nº $n","line":7}
ana: POST /admin/algorithms/long/versions/$draft/comments {"body":"Ответ $n","parent":$thread}
ana: POST /admin/algorithms/long/versions/$draft/comments {"body":"返事 $n","parent":$reply} => reply after "id"
POST /score_evaluations [$regular]`},
}

// surveySteps can be repeated: what a round makes has $n in its name, or is undone.
const surveySteps = `
GET /healthz
GET /readyz
GET /openapi.json
GET /metrics
GET /me
GET /release
GET /admin/status
GET /admin/statistics?minutes=1440

POST /admin/algorithms/long/versions/$draft/shadow
POST /score_evaluations?wait=1m [${big.json}] => big after "id"
POST /score_evaluations?wait=1m [$regular]
POST /score_evaluations?wait=1m ${companies.json}
GET /admin/algorithms/long/versions/$draft/shadow
DELETE /admin/algorithms/long/versions/$draft/shadow
GET /score_evaluations
GET /score_evaluations?national_id=C7
GET /score_evaluations?status=timed_out
GET /score_evaluations/$big
GET /score_evaluations/$big/explanation
GET /score_evaluations/$big/test?algorithm=watch_list
POST /score_evaluations/$big/replay
POST /score_evaluations/$big/retry?wait=1m
POST /admin/replays
GET /events
GET /export
GET /export?format=csv&where=trust_score<0
GET /companies?name=ко
GET /companies/BR:C7
GET /companies/BR:C7?as_of=2100-01-01
GET /companies/BR:C7/evaluations
GET /companies/BR:big/changes
GET /companies/BR:big/links
GET /companies/BR:big/owners
GET /companies/BR:big/similar
POST /labels [{"country":"BR","national_id":"C7","label":"bad"}]
GET /labels/BR:C7
GET /companies/BR:C7/dossier
GET /quality
DELETE /labels/BR:C7
GET /companies/BR:big/path/BR:C999

POST /score_evaluations?wait=1m&policy=desk [{"name":"Namesake","national_id":"namesake$n","country":"BR"}] => seen after "id"
GET /cases?status=open
GET /cases?company=BR:namesake$n => case after "id"
GET /cases/$case => match after "matches":[{"id"
POST /cases/next
POST /cases/$case/take
POST /cases/$case/release
POST /cases/$case/comments {"body":"$text"}
GET /cases/$case/comments
POST /cases/$case/resolve {"evaluation_id":"$seen","decision":"approve","reason":"Not them","cleared":["$match"]}
GET /companies/BR:namesake$n/clearings
POST /clearings/$match/withdraw {"reason":"A doubt"}
POST /companies/BR:namesake$n/override?policy=desk {"evaluation_id":"$seen","decision":"decline","reason":"It is them"}
POST /cases/$case/reopen {"reason":"An appeal"}
GET /decisions
assay case list
assay case next
assay case show $case
assay case comment $case Why?
assay case release $case
assay case resolve $case approve --evaluation $seen --clear $match -m Namesake
assay case clearings BR:namesake$n
assay case withdraw $match -m Doubt
assay case override BR:namesake$n decline --policy desk --evaluation $seen -m Listed
assay case reopen $case -m Appeal

POST /admin/leaderboards {"name":"new$n","size":1000}
GET /leaderboards/new$n?limit=1 until "ready":true
GET /leaderboards
GET /leaderboards/board0
GET /leaderboards/board0/companies/BR:C7
DELETE /admin/leaderboards/new$n

PUT /admin/modules/long ${long.lua} -- $n
POST /admin/algorithms return {name="sharer", should_run_for="true", generate_context=require("long").generate_context, evaluate_context=require("long").evaluate_context}
GET /admin/modules
GET /admin/modules/long
GET /admin/modules/long/versions
GET /admin/modules/long/versions/1
POST /admin/drafts/check ${long.lua}
POST /admin/drafts/find {"source":$quoted}
POST /admin/drafts/try {"source":$quoted,"company":${big.json}}
POST /admin/algorithms ${long.lua} -- $n => new after "version"
GET /admin/algorithms
GET /admin/algorithms/long
GET /admin/algorithms/long/statistics
GET /admin/algorithms/long/diff
GET /admin/algorithms/long/versions
GET /admin/algorithms/long/versions/$new
GET /admin/algorithms/long/versions/$new/tests
GET /admin/algorithms/long/versions/$new/review
POST /admin/algorithms/long/versions/$new/review_request
GET /admin/review_requests
DELETE /admin/algorithms/long/versions/$new/review_request
POST /admin/algorithms/long/versions/$draft/backtests => backtest after "id"
GET /admin/backtests/$backtest until "status":"processed"
GET /admin/backtests/$backtest/changes => changed after "evaluation_id"
GET /admin/backtests/$backtest/changes/$changed
GET /admin/algorithms/long/versions/1/backtests
POST /admin/algorithms/long/versions/$new/backtests => unwanted after "id"
POST /admin/backtests/$unwanted/cancel
POST /admin/backtests {"versions":{"long":$draft},"retire":["ownership"]} => whole after "id"
GET /admin/backtests/$whole until "status":"processed"
GET /admin/backtests
POST /admin/shadows {"versions":{"long":$draft},"retire":["ownership"]} => shadow after "id"
DELETE /admin/shadows/$shadow
ana: POST /admin/algorithms/long/versions/$new/approve
POST /admin/algorithms/long/versions/$new/activate
POST /admin/algorithms/long/retirement_request
GET /admin/retirement_requests
DELETE /admin/algorithms/long/retirement_request
POST /admin/algorithms/long/retirement_request
ana: POST /admin/algorithms/long/retirement_request/approve
assay activate long $old
assay retire long
assay activate long $old
POST /admin/algorithms/long/retire
assay activate long $old
POST /admin/releases/plan {"versions":{"long":$new}}
POST /admin/releases {"versions":{"long":$new}} => release after "number"
GET /admin/releases/diff
GET /admin/releases/$release/rollback
POST /admin/releases/$release/rollback
assay release publish long=$new => release after Release
assay release diff 1
assay release rollback $release
assay release list
GET /admin/releases
GET /admin/live

POST /admin/algorithms/long/versions/$draft/comments {"body":"$text"} => comment after "id"
GET /admin/algorithms/long/versions/$draft/comments?depth=20
GET /admin/comments/$comment
PATCH /admin/comments/$comment {"body":"$text!"}
ana: PUT /admin/comments/$comment/vote {"vote":1}
DELETE /admin/comments/$comment
GET /me/notifications => notice after "id"
POST /me/notifications/$notice/read
POST /me/notifications/read

PUT /admin/lists/csv$n ${sanctions.csv}
PUT /admin/lists/json$n ${sanctions.json}
GET /admin/lists
GET /admin/lists/sanctions
GET /admin/lists/sanctions/versions/1
GET /admin/lists/sanctions/versions/1/entries
GET /admin/lists/sanctions/versions/1/download
PUT /admin/lists/csv$n?draft=true ${edition.json}
GET /admin/lists/csv$n/versions/2/diff
POST /admin/lists/csv$n/versions/2/activate
PUT /admin/lists/csv$n ${short.csv} refused
POST /admin/lists/csv$n/versions/3/dismiss
POST /admin/lists/csv$n/versions/3/confirm
PUT /admin/lists/followed$n/follow {"url":"$mock/list"}
POST /admin/lists/followed$n/fetch
DELETE /admin/lists/followed$n/follow
GET /admin/lists/editions/versions
GET /admin/lists/sanctions/search?name=ковами+дрожен
PUT /admin/sources/new$n {"kind":"http","base_url":"$mock"}
GET /admin/sources
GET /admin/sources/registry
DELETE /admin/sources/new$n
POST /admin/webhooks {"name":"new$n","url":"$mock/hook"}
PATCH /admin/webhooks/new$n {"url":"$mock/hook?moved"}
GET /admin/webhooks
GET /admin/webhooks/hook0
GET /admin/webhooks/hook0/deliveries
POST /admin/webhooks/hook0/redeliver
DELETE /admin/webhooks/new$n

POST /admin/users {"name":"new$n","roles":["author"]}
PATCH /admin/users/new$n {"roles":["author","reviewer"]}
POST /admin/keys {"name":"new$n","role":"author","user":"new$n"}
PUT /admin/keys/new$n/rate_limit {"per_second":5}
DELETE /admin/keys/new$n/rate_limit
GET /admin/keys
GET /admin/users
GET /admin/users/ana
DELETE /admin/keys/new$n
DELETE /admin/users/new$n
GET /admin/audit
GET /admin/audit/verify

GET /console/sign-in
POST /console/sign-in name=admin password=$password => csrf after name="csrf" value=
POST /console/users/ana/invite csrf=$csrf => invitation after /welcome/
GET /console/welcome/$invitation
POST /batches {"name":"dropped.json"} => batch after "id"
POST /batches/$batch/rows {"first":0,"rows":[{"company":{"name":"Dropped","national_id":"D$n"}}]}
DELETE /batches/$batch
POST /batches {"name":"stopped.json"} => batch after "id"
assay batch cancel $batch
assay batch delete $batch
POST /batches {"name":"one.json"} => batch after "id"
POST /batches/$batch/rows {"first":0,"rows":[{"company":{"name":"Filed","national_id":"F$n"}}]}
POST /batches/$batch/start
GET /batches/$batch until "status":"processed"
POST /batches/$batch/cancel refused
GET /batches
GET /batches/$batch/rows
GET /batches/$batch/results

GET /console
GET /console/account
GET /console/evaluations
GET /console/evaluations?q=ко
GET /console/evaluations/$big
GET /console/evaluations/$big/json
GET /console/evaluations/$big/replay
GET /console/evaluations?format=xlsx
GET /console/companies
GET /console/companies?q=ко
GET /console/companies?country=BR&format=csv
GET /console/companies/BR:big
GET /console/companies/BR:C7
GET /console/submit
POST /console/submit/file file=${companies.csv} csrf=$csrf
POST /console/submit/file file=${companies.json} csrf=$csrf
GET /console/batches
GET /console/batches/$batch
GET /console/batches/$batch/results?format=xlsx
GET /console/algorithms
GET /console/releases
GET /console/releases/compare?from=1
GET /console/releases/new?script.long=$draft&script.ownership=0
GET /console/algorithms/long
GET /console/algorithms/long/versions/$draft
GET /console/modules
GET /console/modules/long
GET /console/editor/module?name=long
GET /console/editor?name=long
POST /console/editor/check source=${long.lua} tests=${long_test.yaml} csrf=$csrf
POST /console/editor/try source=${long.lua} search=$big csrf=$csrf
GET /console/backtests/$backtest
GET /console/backtests/$backtest/changes/$changed
GET /console/comments/$thread
GET /console/notifications
GET /console/quality
GET /console/leaderboards
GET /console/leaderboards/board0
GET /console/lists
GET /console/lists/sanctions?q=ковами+дрожен
GET /console/sources
GET /console/sources/registry
GET /console/webhooks
GET /console/webhooks/hook0
GET /console/users
GET /console/keys
GET /console/holds
GET /console/erasures
GET /console/retention
GET /console/audit
GET /console/audit?q=admin
GET /console/cases
GET /console/cases/$case

assay score companies.csv --algorithms scripts --list sanctions=sanctions.csv
assay score companies.json --algorithms scripts --list sanctions=sanctions.json --format jsonl
assay score big.json --algorithms scripts --list sanctions=sanctions.json
assay submit companies.csv --format csv
assay submit companies.json
assay batch list
assay batch results $batch --output scored.xlsx
assay label companies.csv --set label=good
assay quality
assay dossier BR:C7 -o dossier.zip
assay replay dossier.zip
assay explain $big
assay replay $big
assay replay --all
assay export --format csv
assay export --format jsonl
assay init folder$n
assay module push long.lua
assay module ls
assay module show long
assay module download long
assay check long.lua scripts
assay test long.lua scripts
assay save-test $big scripts/ownership.lua --name case$n
assay try long.lua big.json
assay push long.lua
assay apply scripts --dry-run
assay backtest scripts --max-changed 100% --markdown report.md
assay diff long $old $draft
assay review request long $draft
assay review list
assay review show long $draft
assay review withdraw long $draft
assay notifications
assay backtest long $draft
assay shadow start long $draft
assay shadow show long $draft
assay shadow stop long $draft
ana: assay approve long $draft
assay comment add long $draft $text => comment after Posted comment
assay comment list long $draft
assay comment edit $comment Changed
ana: assay comment vote $comment up
assay comment delete $comment
assay user add cli$n --role author
assay user update cli$n --role reviewer
assay key add cli$n --role reviewer --user cli$n
assay key list
assay key revoke cli$n
assay user list
assay user recover cli$n --data-dir data
assay user delete cli$n
assay audit verify
assay audit log
assay audit live
assay list push cli$n sanctions.csv
assay list push cli$n edition.json --draft
assay list activate cli$n 2
assay list diff cli$n
assay list rollback cli$n
PUT /admin/lists/cli$n ${short.csv} refused
assay list dismiss cli$n 3
assay list confirm cli$n 3
assay list ls
assay list versions cli$n
assay list show cli$n
assay list download cli$n
assay list search cli$n ковами дрожен
assay list follow fetched$n $mock/list
assay list fetch fetched$n
assay list unfollow fetched$n
assay doctor --data-dir data
assay backup backup$n --data-dir data
assay restore backup$n --data-dir restored$n
assay upgrade --data-dir restored$n
assay serve --data-dir restored$n --listen 127.0.0.1:0 until serving
assay worker --redis $redis --database sqlite:data/database/assay.db until working
assay demo --companies $crowd --listen 127.0.0.1:0 until Open the console

GET /admin/lists/sanctions/versions/1/screening until "status":"processed"
POST /admin/monitoring/take_out {"companies":["BR:C7"],"reason":"Left"}
GET /admin/monitoring/taken_out
GET /companies/BR:C7/monitoring
POST /admin/monitoring/put_back {"companies":["BR:C7"],"reason":"Came back"}
POST /admin/monitoring/backtest => pass after "id"
GET /admin/monitoring/passes/$pass until "status":"processed"
POST /admin/monitoring/apply {"backtest":$pass} => pass after "id"
GET /admin/monitoring/passes/$pass until "status":"processed"
GET /admin/monitoring/passes/$pass/companies
POST /admin/monitoring/retry
GET /admin/monitoring
GET /admin/monitoring/passes
GET /admin/monitoring/changes
GET /admin/monitoring/overdue
GET /console/monitoring
GET /console/monitoring/passes/$pass
assay book status
assay book screening sanctions
assay book changes
assay book overdue
assay book retry
assay book apply --dry-run
assay book take-out BR:C7 --reason Left
assay book taken-out
assay book put-back BR:C7 --reason Returned

POST /admin/holds {"document":"new$n","reason":"A dispute"} => hold after "id"
GET /admin/holds
DELETE /admin/holds/$hold
PUT /admin/retention {"days":365$n}
GET /admin/retention
POST /admin/erasures {"country":"BR","national_id":"C6$n"} => erasure after "id"
GET /admin/erasures/$erasure until "status":"processed"
GET /admin/erasures
assay erase --person nominee$n --yes
`
