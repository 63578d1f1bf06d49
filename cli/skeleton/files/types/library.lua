---@meta _
-- All that an Assay script can call, for the Lua language server. `assay init` writes this file anew.

---Loads lib/NAME.lua, once in each phase. The name must be written in quotes.
---@param name string
---@return unknown
function require(name) end

---@generic T
---@param value T?
---@param message? string
---@return T
function assert(value, message, ...) end

---Fails the run, unless pcall catches it.
---@param message any
---@param level? integer
function error(message, level) end

---@param value any
---@return table?
function getmetatable(value) end

---Goes on past a null in a list that came from JSON.
---@generic V
---@param list V[]
---@return fun(list: V[], i?: integer): integer, V
---@return V[]
---@return integer
function ipairs(list) end

---Adds a line to the run's log. Tables are shown as JSON.
function log(...) end

---@generic K, V
---@param t table<K, V>
---@param key? K
---@return K?, V?
function next(t, key) end

---Gives positions from 1 upward, then other keys in the order they were set. Read-only objects go in sorted order.
---@generic K, V
---@param t table<K, V>
---@return fun(t: table<K, V>, key?: K): K, V
---@return table<K, V>
function pairs(t) end

---Catches any error but a spent budget.
---@param f function
---@return boolean ok
---@return any result
---@return any ...
function pcall(f, ...) end

---The same as log.
function print(...) end

---@return boolean
function rawequal(a, b) end

---@param t table
---@return any
function rawget(t, key) end

---@param t table
---@return table
function rawset(t, key, value) end

---@param index integer|"#"
---@return any ...
function select(index, ...) end

---@param t table
---@param metatable? table
---@return table
function setmetatable(t, metatable) end

---@param value any
---@param base? integer
---@return number?
function tonumber(value, base) end

---Shows 14 digits of a number.
---@param value any
---@return string
function tostring(value) end

---@param value any
---@return "nil"|"boolean"|"number"|"string"|"table"|"function"
function type(value) end

---@generic V
---@param list V[]
---@param first? integer
---@param last? integer
---@return V ...
function unpack(list, first, last) end

---@param f function
---@param handler function
---@return boolean ok
---@return any result
---@return any ...
function xpcall(f, handler) end

---Days, written YYYY-MM-DD, and times. Of a time, the functions on days take the day as it is written.
---@class datelib
date = {}

---@param day string
---@param days integer
---@return string
function date.add_days(day, days) end

---@param from string
---@param to string
---@return integer
function date.days_between(from, to) end

---Gives YYYY-MM-DD, or nil and a message.
---@param text string
---@param layout? string As in "DD/MM/YYYY" or "D MMMM YYYY"
---@return string? day
---@return string? problem
function date.parse(text, layout) end

---Heeds the zones. A time with none is in UTC.
---@param from string
---@param to string
---@return number
function date.seconds_between(from, to) end

---Writes a time as world.now is written, so that it compares rightly with others of that form.
---@param time string
---@return string
function date.utc(time) end

---Counts whole years, as an age does.
---@param from string
---@param to string
---@return integer
function date.years_between(from, to) end

---@class jsonlib
json = {}

---Stands for a null in the context.
---@type any
json.null = nil

---What it gives is read-only.
---@param text string
---@return any
function json.decode(text) end

---@param value any
---@return string
function json.encode(value) end

---@class mathlib
math = {}

---@type number
math.huge = nil

---@type number
math.pi = nil

---@param x number
---@return number
function math.abs(x) end

---@param x number
---@return integer
function math.ceil(x) end

---@param x number
---@return number
function math.exp(x) end

---@param x number
---@return integer
function math.floor(x) end

---@param x number
---@param y number
---@return number
function math.fmod(x, y) end

---The natural logarithm. It takes no base.
---@param x number
---@return number
function math.log(x) end

---@param x number
---@return number
function math.log10(x) end

---@param x number
---@param ... number
---@return number
function math.max(x, ...) end

---@param x number
---@param ... number
---@return number
function math.min(x, ...) end

---@param x number
---@return integer whole
---@return number fraction
function math.modf(x) end

---@param x number
---@param y number
---@return number
function math.pow(x, y) end

---Rounds the number as it is written, halves away from zero.
---@param x number
---@param places? integer
---@return number
function math.round(x, places) end

---@param x number
---@return number
function math.sqrt(x) end

---Compares the names of people and companies.
---@class nameslib
names = {}

---The similarity from which two names are taken to be the same.
---@type number
names.MATCH = nil

---From 0 to 1.
---@param a string
---@param b string
---@param options? { kind?: Kind }
---@return number
function names.similarity(a, b, options) end

---Works on bytes, and knows only the letters of ASCII. See text.
---@class stringlib
string = {}

---@param s string|number
---@param first? integer
---@param last? integer
---@return integer ...
function string.byte(s, first, last) end

---@param ... integer
---@return string
function string.char(...) end

---@param s string|number
---@param pattern string
---@param start? integer
---@param plain? boolean
---@return integer? first
---@return integer? last
---@return any ...
function string.find(s, pattern, start, plain) end

---@param format string
---@param ... any
---@return string
function string.format(format, ...) end

---@param s string|number
---@param pattern string
---@return fun(): string, ...
function string.gmatch(s, pattern) end

---@param s string|number
---@param pattern string
---@param replacement string|table|function
---@param most? integer
---@return string
---@return integer count
function string.gsub(s, pattern, replacement, most) end

---@param s string|number
---@return integer
function string.len(s) end

---@param s string|number
---@return string
function string.lower(s) end

---@param s string|number
---@param pattern string
---@param start? integer
---@return any ...
function string.match(s, pattern, start) end

---@param s string|number
---@param count integer
---@return string
function string.rep(s, count) end

---@param s string|number
---@return string
function string.reverse(s) end

---@param s string|number
---@param first integer
---@param last? integer
---@return string
function string.sub(s, first, last) end

---@param s string|number
---@return string
function string.upper(s) end

---@class tablelib
table = {}

---@param list table
---@param separator? string
---@param first? integer
---@param last? integer
---@return string
function table.concat(list, separator, first, last) end

---@param t table
---@param value any
---@return boolean
function table.contains(t, value) end

---Gives a writable copy, one level deep.
---@generic T: table
---@param t T
---@return T
function table.copy(t) end

---@param list table
---@return integer
function table.getn(list) end

---@overload fun(list: table, value: any)
---@param list table
---@param position integer
---@param value any
function table.insert(list, position, value) end

---@generic K
---@param t table<K, any>
---@return K[]
function table.keys(t) end

---@param t table
---@return number
function table.maxn(t) end

---@param list table
---@param position? integer
---@return any
function table.remove(list, position) end

---Is stable.
---@generic V
---@param list V[]
---@param less? fun(a: V, b: V): boolean
function table.sort(list, less) end

---Adds up a list, or one field of each item, as on paper: 0.2, 83.9 and 15.9 make 100. A missing value is an error.
---@param list table
---@param field? string
---@return number
function table.sum(list, field) end

---Knows Unicode, and takes no patterns.
---@class textlib
text = {}

---@param s string
---@param part string
---@return boolean
function text.contains(s, part) end

---@param s string
---@param part string
---@return boolean
function text.ends_with(s, part) end

---Drops case and accents.
---@param s string
---@return string
function text.fold(s) end

---Counts characters.
---@param s string
---@return integer
function text.length(s) end

---@param s string
---@return string
function text.lower(s) end

---With no separator, gives the words.
---@param s string
---@param separator? string
---@return string[]
function text.split(s, separator) end

---@param s string
---@param part string
---@return boolean
function text.starts_with(s, part) end

---@param s string
---@return string
function text.trim(s) end

---@param s string
---@return string
function text.upper(s) end
