---@meta _
-- What an Assay script declares and is given, for the Lua language server. `assay init` writes this file anew.

---@alias Result "positive"|"negative"|"inconclusive"
---@alias Decision "approve"|"review"|"decline"
---@alias Kind "person"|"company"|"vessel"|"aircraft"

---What an algorithm's file returns.
---@class (exact) Algorithm
---@field name string A lower-case letter, then a-z, 0-9, "_" or "-"
---@field description? string For reviewers
---@field should_run_for string A selector, in expr and not Lua: 'company.country == "BR" && len(company.members) > 0'
---@field weight? number What a result, or each point, is worth: 1 unless told
---@field sources? string[] The sources that it may call
---@field lists? string[] The lists that it may read
---@field links? boolean Whether it may ask about other companies
---@field counts? string[] The fields that it may count, as in "email" or "address.postcode"
---@field generate_context fun(company: Company, world: World): any Gathers what the decision needs, which is stored
---@field evaluate_context fun(context: any): (Result|number, string?) Gives a result or points, and a reason

---What a policy's file returns.
---@class (exact) Policy
---@field name string "default" decides for submissions that name no policy
---@field description? string For reviewers
---@field algorithms? string[] Those that it runs: all that are live unless told
---@field optional? string[] Those that may fail without forcing a review
---@field recheck_after_days? integer
---@field second_person? boolean Whether it takes two analysts to resolve a case
---@field decide fun(evaluation: Evaluation, company: Company): (Decision, string?)

---Read-only. It has every field that was submitted; describe your own in another file with `---@class Company`.
---@class Company
---@field name string
---@field national_id string
---@field country? string The ISO 3166 two-letter code
---@field original_country? string As it was typed, if that differs
---@field type? string
---@field business_description? string
---@field members Member[]
---@field [string] any

---@class Member
---@field name? string
---@field document? string
---@field country? string
---@field share? number In percent
---@field [string] any

---The only way out of a script. Every answer is recorded, so that a replay never calls out.
---@class World
---@field now string The evaluation's fixed time in UTC, as in "2026-03-14T15:09:26Z"
---@field today string As in "2026-03-14"
---@field get fun(source: string, path: string, params?: table): Reply Asks a service. Params fill "{name}" in the path.
---@field post fun(source: string, path: string, params?: table, body?: any): Reply
---@field query fun(source: string, name: string, params?: table): Rows Runs a named query of a database
---@field lookup fun(list: string, identifier: string): Entry[] Whatever the identifier's case and punctuation
---@field search fun(list: string, name: string, options?: SearchOptions): Match[] Best first
---@field links fun(): Links The companies that share a member with this one
---@field owners fun(): Owners Who holds this company, directly or through others
---@field similar fun(name: string): Links The other companies with a matching name
---@field count fun(field: string, window: string): Count The others with the same value in a window such as "24h"

---@class Reply
---@field status integer A 404 is an answer, and no error
---@field body any

---@class Rows
---@field rows table<string, any>[]

---@class (exact) SearchOptions
---@field threshold? number
---@field limit? integer
---@field offset? integer
---@field kind? Kind
---@field birth_date? string

---@class Entry
---@field id string
---@field name string
---@field aliases string[]
---@field identifiers string[]
---@field kind? Kind
---@field birth_dates? string[]
---@field countries? string[]
---@field weak_aliases? string[]
---@field fields? table<string, any> The list's other columns

---@class Match: Entry
---@field score number From 0 to 1
---@field matched string The name or alias
---@field why string
---@field truncated? boolean There are more matches than the limit
---@field total? integer

---@class Links
---@field companies Link[]
---@field crowded string[] Documents that too many companies list to be followed
---@field truncated boolean
---@field unidentified? integer Members with no document, or a placeholder

---@class Count
---@field submissions integer
---@field companies integer Other than this one
---@field truncated? boolean

---@class Owners
---@field parties Party[] The first is the company itself
---@field holdings { owner: integer, owned: integer, share?: number }[]
---@field ultimate Party[] The largest share first
---@field unknown_share number
---@field cyclic boolean
---@field truncated boolean

---@class Party
---@field id integer Its place among the parties
---@field name string
---@field document? string
---@field country? string
---@field kind? string
---@field birth_date? string
---@field country_stated? boolean
---@field aliases? { name: string, kind: string?, birth_date: string? }[] What else is said of it
---@field share number Its effective share of the company, in percent
---@field undeclared? number The share of it that no known holding accounts for
---@field cut_short? boolean
---@field stored? StoredCompany

---@class StoredCompany
---@field key string
---@field name string
---@field national_id string
---@field country string
---@field trust_score number
---@field complete boolean
---@field decision? Decision
---@field pending boolean It has not finished, and the score is that of its runs that use no links
---@field unscored? boolean The score lacks a run, and so clears nobody
---@field evaluation_id string

---@class Link: StoredCompany
---@field documents string[] Those that it shares
---@field similarity? number Of its name, among look-alikes

---What a policy decides from. Read-only.
---@class Evaluation
---@field trust_score number
---@field positive_score number
---@field negative_score number
---@field algorithms_selected integer
---@field algorithms_concluded integer
---@field complete boolean
---@field results table<string, Result?> By algorithm
---@field runs table<string, Run> By algorithm. One that was not selected has none.

---@class Run
---@field status string
---@field weight number
---@field result? Result A run that failed has none, and nothing below
---@field reason? string
---@field points? number
---@field context? any
