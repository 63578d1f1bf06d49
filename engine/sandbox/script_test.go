package sandbox

import (
	"fmt"
	"strings"
	"testing"
)

func TestInputsBehaveAsTables(t *testing.T) {
	expectAll(t, map[string]string{
		`return { type(company), #company.members, #company, next(company.none) == nil }`:              `["table",2,0,true]`,
		`return table.concat(table.keys(company), " ")`:                                                `"big country members name national_id none nothing tags"`,
		`local n = 0 for i in ipairs(company.tags) do n = n + i end return n`:                          `6`,
		`local n = 0 for i in pairs(company.tags) do n = n + i end return n`:                           `4`,
		`return { next(company.members[1], "name") }`:                                                  `["share",60]`,
		`return next(company, "unknown")`:                                                              `error: invalid key to 'next'`,
		`return { select("#", unpack(company.tags)), rawget(company, "country") }`:                     `[3,"BR"]`,
		`return table.concat(json.decode('["a", 2]'), "-")`:                                            `"a-2"`,
		`local seen = { [company.members[2]] = 7 } return seen[select(2, unpack(company.members))]`:    `7`,
		`return { company.none == company.none, company.none == company.nothing }`:                     `[true,false]`,
		`return setmetatable({}, { __index = company }).country`:                                       `"BR"`,
		`return (("$country"):gsub("%$(%a+)", company))`:                                               `"BR"`,
		`return { company.members[0] or company.members[3] or company.members["1"] or company[1], 1 }`: `error: context[1] is a gap`,
		`return { table.copy(company.nothing), table.copy(company.none) }`:                             `[{},[]]`,
		`return company`: `{"absent":null,"big":"12345678901234567890","country":"BR","members":[{"name":"Ana","share":60},{"name":"Bo","share":40}],` +
			`"name":"Café Açaí Ltda","national_id":"05.246.123/0001-20","none":[],"nothing":{},"tags":["a",null,"c"]}`,
	})
}

func TestWritesAreRefused(t *testing.T) {
	expectAll(t, map[string]string{
		`company.name = "x"`:                 `error: line 1: company is read-only`,
		`company.members[2].share = nil`:     `error: company.members[2] is read-only`,
		`rawset(company, "x", 1)`:            `error: company is read-only`,
		`table.insert(company.none, 1)`:      `error: company.none is read-only`,
		`table.remove(company.members)`:      `error: company.members is read-only`,
		`setmetatable(company, {})`:          `error: company is read-only`,
		`string.lower = nil`:                 `error: string is read-only`,
		`function table.extra() end`:         `error: table is read-only`,
		`json.null.x = 1`:                    `error: json.null is read-only`,
		`world.now = "1999"`:                 `error: world is read-only`,
		`getmetatable("").__index.len = nil`: `error: attempt to index a nil value`,
		`tostring = nil`:                     `error: "tostring" belongs to the library and is read-only`,
		`local text = "mine" return text`:    `"mine"`,
	})
}

func TestContextsAreExact(t *testing.T) {
	expectAll(t, map[string]string{
		`return {}`: `{}`,
		`return { 0.1 + 0.2, 2 ^ 53, 2 ^ 53 + 2, -1e21, 1e-7 }`:      `[0.30000000000000004,9007199254740992,9.007199254740994e+15,-1e+21,1e-07]`,
		`return type(json.decode(json.encode(2 ^ 60)))`:              `"number"`,
		`local t = { 1, 2, 3 } t[3] = nil return t`:                  `[1,2]`,
		`local t = {} t[3] = 3 t[2] = 2 t[1] = 1 return t`:           `[1,2,3]`,
		`local t = { 1 } return { t, t }`:                            `[[1],[1]]`,
		`return nil`:                                                 `error: generate_context returned nothing`,
		`return { ["a b"] = { 1 / 0 } }`:                             `error: context["a b"][1] is infinite`,
		`local t = { a = {} } t.a.b = t return t`:                    `error: context.a.b contains itself`,
		`return { 1, total = 1 }`:                                    `error: context is both a list and an object with the key "total"`,
		`return { [true] = 1 }`:                                      `error: context has a boolean as a key`,
		`return { ["\255"] = 1 }`:                                    `error: context["\xff"] is not valid UTF-8`,
		`local t = {} for i = 1, 64 do t = { t } end return t`:       `error: is nested more than 64 levels deep`,
		`local t = company for i = 1, 62 do t = { t } end return t`:  `error: is nested more than 64 levels deep`,
		`local t = {} for i = 1, 63 do t = { t } end return t`:       strings.Repeat("[", 64) + strings.Repeat("]", 64),
		`local t = { z = 1, a = 2 } t.m = 3 return table.keys(t)`:    `["z","a","m"]`,
		`return { tostring(print), tostring({}), tostring(print) }`:  `["function: 1","table: 2","function: 1"]`,
		`return { tostring(0 / 0), tostring(-(0 / 0)), 1 / -0 < 0 }`: `["nan","nan",true]`,
	})
}

func TestErrorsNameTheirCause(t *testing.T) {
	expectAll(t, map[string]string{
		"\nreturn company.revenue * 2":                                 `error: line 2: attempt to perform arithmetic on a nil value (company.revenue is nil)`,
		"\n\nreturn company.members[1].age > 18":                       `error: line 3: attempt to compare number with nil (company.members[1].age is nil)`,
		`return "a" .. company.type`:                                   `error: attempt to concatenate a nil value (company.type is nil)`,
		`return company.type:lower()`:                                  `error: attempt to index a nil value (company.type is nil)`,
		`return company.name:trim()`:                                   `error: attempt to call a nil value (the method trim is nil)`,
		`for _, m in company.members do end`:                           `error: attempt to call a table value; to loop over a table, use ipairs or pairs`,
		`local row return row.name`:                                    `error: attempt to index a nil value (row is nil)`,
		`return ipairs(company.filings)`:                               `error: bad argument #1 to 'ipairs' (table expected, got nil) (company.filings is nil)`,
		`count = count + 1`:                                            `error: the global "count" is read before it is set`,
		"\nerror({ code = 7 })":                                        `error: line 2: {"code":7}`,
		"\nerror('plain', 0)":                                          `error: line 2: plain`,
		"error()":                                                      `error: line 1: the script raised an error with no message`,
		"error('bad \\255 byte')":                                      "error: bad \uFFFD byte",
		"error(('x'):rep(1e6))":                                        "error: xxx…",
		"error('stack overflow')":                                      "error: line 1: stack overflow",
		"local _, e = pcall(function()\nerror('x')\nend)\nerror(e, 0)": `error: line 2: x`,
	})
}

func TestHelperEdges(t *testing.T) {
	expectAll(t, map[string]string{
		`return { date.years_between("2020-02-29", "2021-02-28"), date.years_between("2020-02-29", "2021-03-01") }`: `[0,1]`,
		`return { date.years_between("2026-01-01", "2020-06-01"), date.days_between("1600-01-01", "2000-01-01") }`:  `[-5,146097]`,
		`return { date.parse("20190701", "YYYYMMDD"), date.parse(" 7/4/1976 ", "M/D/YYYY") }`:                       `["2019-07-01","1976-07-04"]`,
		`return date.parse("01-JUL-2019", "DD-MMM-YYYY")`:                                                           `"2019-07-01"`,
		`return select(2, date.parse("31/04/2020", "DD/MM/YYYY"))`:                                                  `"\"31/04/2020\" is not a date written DD/MM/YYYY"`,
		`return not (date.parse("2020-01-01x") or date.parse("1/13/2020", "D/M/YYYY") or date.parse(""))`:           `true`,
		`return date.parse("01/02/03", "DD/MM/YY")`:                                                                 `error: a layout has YYYY`,
		`return date.add_days("2020-01-01", 1e300)`:                                                                 `error: the year would not have four digits`,
		`return { math.round(2.675, 2), math.round(-0.001, 2), math.round(0.5), math.round(1e300, 3) }`:             `[2.68,0,1,1e+300]`,
		`return { ("abc"):sub(1, math.huge), ("abc"):sub(-math.huge, 2) }`:                                          `["abc","ab"]`,
		`local zero = 0 return tostring(zero * -1) .. tostring(-zero - zero)`:                                       `"-0-0"`,
		`return tonumber("nan") or tonumber("Infinity") or "words"`:                                                 `"words"`,
		`return math.log(8, 2)`:             `error: it takes no base`,
		`return string.format("%d", 1e300)`: `error: number has no integer representation`,
		`return text.trim("\194\160a\t")`:   `"a"`,
		`return text.split("a", "")`:        `error: the separator is empty`,
		`return json.decode('{"a": [1, }')`: `error: bad argument #1 to 'decode' (a`,
		`local t = { "bb", "a", "cc", "d" } table.sort(t, function(a, b) return #a < #b end) return t`:         `["a","d","bb","cc"]`,
		`local a = ("x"):rep(300) .. 1 local b, c = a .. 2, a .. 3 return { a:sub(-2), b:sub(-2), c:sub(-2) }`: `["x1","12","13"]`,
	})
}

func TestLongScripts(t *testing.T) {
	var codes, chain strings.Builder
	for i := range 900 {
		fmt.Fprintf(&codes, "c%d = %d, ", i, i)
		fmt.Fprintf(&chain, "elseif n == %d.5 then return n + %d.25 ", i, i)
	}
	expectAll(t, map[string]string{
		"local t = { " + codes.String() + "} t.c1 = nil return { t.c899, #table.keys(t) }": `[899,899]`,
		"local n = 899.5 if false then " + chain.String() + "end":                          `1798.75`,
		"local n = 2 return n" + strings.Repeat(" + n * n", 150):                           `602`,
		"local x = 'x' return #(x" + strings.Repeat(" .. x", 149) + ")":                    `150`,
	})
}
