company: { name: Padaria Aurora, national_id: "1" }
runs: { watch_list: positive, check_digits: positive, company_age: positive }
tests:
  - name: every check passes
    expect: { decision: approve }
  - name: a match goes to a person, even beside a wrong number
    runs:
      watch_list: { result: negative, reason: the company matches an entry }
      check_digits: negative
    expect: { decision: review, reason: the company matches an entry }
  - name: a listed owner goes to a person
    runs: { sanctioned_ownership: negative }
    expect: { decision: review }
  - name: nobody is approved unscreened
    runs: { watch_list: not_selected }
    expect: { decision: review, reason: the company was not screened }
  - name: a wrong number
    runs: { check_digits: { result: negative, reason: 1 is not a valid CNPJ } }
    expect: { decision: decline, reason: 1 is not a valid CNPJ }
  - name: a doubt
    runs: { company_age: { result: inconclusive, reason: not a date } }
    expect: { decision: review, reason: not a date }
  - name: a check that is down
    runs: { registry_status: failed }
    expect: { decision: review, reason: registry_status failed }
