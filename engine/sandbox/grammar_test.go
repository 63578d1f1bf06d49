package sandbox

import (
	"math/rand/v2"
	"regexp"
	"strings"
)

// grammar makes programs that end, and whose outcome Lua 5.1 defines: they never take the length of a list with gaps,
// depend on the order of pairs, or print an address. The first choice of each symbol leads to no further nesting.
var grammar = map[string][]string{
	"N": {"n1", "n2", "n3"}, "S": {"s1", "s2"}, "A": {"a1", "a2", "a3", "g1", "g2"}, "T": {"t1", "t2"}, "O": {"o1", "o2"},
	"int":     {"1", "0", "2", "3", "-1", "-2", "5", "-7", "40"},
	"op":      {"+", "-", "*", "/", "%"},
	"compare": {"<", "<=", ">", ">=", "==", "~="},
	"number":  {"$N", "$int", "0.1", "1e3", "0x1F", "010", "1e15", "123456789.125", ".5e-7", "$varying", "$varying", "$varying"},
	// Lua folds constants, and then confuses 0 with -0, so one operand always varies.
	"varying": {
		"$N", "($varying $op $number)", "($N $op $number $op $number)", "(- $varying)", "#$S", "#l1", "($N * $numeral)",
		"($condition and $N or $varying)", "math.floor($number)", "math.ceil($number)", "math.abs($number)", "math.sqrt($number)",
		"math.max($number, $number)", "math.min($number, $number, 1)", "math.fmod($number, $number)", "select('#', $values)",
		"(math.floor(tame($number) % 9) ^ 3)", "(2 ^ math.floor(tame($number) % 70 - 35))", "worth($object)", "(id($number, $any))",
	},
	"numeral": {`"2"`, `" 0x10 "`, `"1e1"`, `"010"`, `"-.5"`, `"5."`},
	"string": {
		"$S", `"a"`, `""`, `"B c"`, `"\200\t"`, "[[x]]", "$numeral", "($string .. $string)", "($string .. tame($number) .. $S)", "tostring(tame($number))",
		"($string):sub($int, $int)", "($string):upper()", "($string):lower()", "$S:rep($int % 3)", "$S:reverse()", "type(($any))", "tostring($O)", "table.concat(l1, ',')",
	},
	"object": {"$O", "object($int)", "($object $op $any)", "($number $op $object)", "(-$O)", "($string .. $object)", "($O .. 1 .. $string)", "($O ^ $O)"},
	"condition": {
		"$A", "true", "false", "nil", "$any", "(not $any)", "$number $compare $number", "$string $compare $string", "$object $compare $object",
		"$any == $any", "$any ~= nil", "($condition and $condition)", "($condition or $condition)", "not ($condition or $condition and $condition)",
	},
	"key": {`"x"`, `"y"`, "1", "2", "3", "$S", "true", "1.5", "20240101", "$T", "tame($N)"},
	"any": {
		"$A", "$A", "$number", "$string", "($condition)", "($condition)", "$T.x", "$T.y", "$T[$key]", "($many)", "$O", "($any or $any)", "($any and $any)",
		"(($any or $any) and $any)", "($any and $any or $any)", "rawget($T, $key)", "l1[$int]", "({ $fields })[$key]", "rawequal($O, $O)",
	},
	"many":   {"none()", "id($values)", "$F($values)", "$F($values)", "$...", "$...", "unpack(l1, $int, 3)", "select(2, 1, $values)", "select(-1, 1, $values)", "$O($values)", "emit($values)"},
	"values": {"$A", "$any", "$any, $any", "$many", "$any, $many", "$many, $any", "$any, $any, $many"},
	"fields": {"x = 1", "1, 2, y = 'k'", "$values", "x = $many, $values", "$any; y = $any, [$key] = $any, $many", "$any, $any, x = $many", "$long, $many", "$long, y = $any"},
	"long":   {strings.Repeat("$N, ", 48) + "$N", strings.Repeat("$N, ", 49) + "$N", strings.Repeat("$A, 1, ", 60) + "$N"},
	"block":  {"emit($A)", "$statement", "$statement $statement", "$statement\n$statement\n$statement", "$statement $statement $statement $statement", ""},
	"body":   {"return $A", "$block", "$block return $values", "$block return $many", "$block if $condition then return $values end $block"},
	"statement": {
		"emit($A, $N)", "emit($values)", "emit($values)", "$N = $number", "$S = ($string):sub(1, 30)", "$A = $any", "$A = $any", "$A, $A = $values", "$N, $N = $N, $number",
		"$T[$key] = $any", "$T.x, $A, $T[$key] = $values", "t1, t2, t1.y = t2, t1, $any", "t1.x, t1, t2 = $any, t2, t1", "$O = $object",
		"local n1, s1 = $number, ($string):sub(1, 30)", "local a1, a2, a3 = $values", "local a2", "local a1 = $any", "local t1 = { $fields }", "do $block end",
		"if $condition then $block end", "if $condition then $block else $block end", "if $condition then $block elseif $condition then $block else $block end",
		"for n1 = $int % 3, 3 do $loop end", "for n2 = 2, '1', -0.5 do $loop end", "for n3, a1 in ipairs({ 1, $any }) do $loop end", "for a1, a2, a3 in next, { x = $any } do $loop end",
		"for a1, a2 in function(_, i) if i < 2 then return i + 1, $N end end, nil, 0 do $loop end",
		"do local i = 0 while i < 2 and $condition do i = i + 1 $loop end end",
		"do local i = 0 repeat i = i + 1 local a3 = $any $loop until i > 1 or a3 or $condition end", "$break", "$break",
		"closures[#closures + 1] = function() n1 = n1 + 1 return n1, n2, n3, a1, a2, a3 end", "closures[#closures + 1] = function(a1, ...) $variadic end",
		"local function f1(a1, a2) $leaf end", "local f2 = function(...) $variadic end", "function f3(a3, ...) $variadic end",
		"do local m = { v = $int } function m:f(a1) return self.v, a1 end emit(m:f($values)) emit((a1 and m or m):f()) end",
		"check(pcall(function(...) $variadic end, $values))", "check(pcall(function(...) $N = $number local a1 = $any closures[#closures + 1] = function() return a1 end $risky end))",
		"check(xpcall(function() $risky end, function(e) return type(e) end))", "check(pcall(function() $risky end))", "$library", "$library", "$library", "$meta",
	},
	"risky": {
		"error('!')", "error({})", "error('!', 0)", "error()", "assert($A, '!')", "emit(id($A) $op $A)", "emit($A $compare $A)", "emit(#tostring($N > 0) .. id($S, 1), #($A == 1 or s1))",
		"local function thrower() error('!', 2) end\nthrower()", "$T[$A] = 1", "emit(($A).x)", "emit(-$A)", "emit($A < 1)", "emit(s1 .. ($A ~= 1 and 'x'))", "for i = 1, $A == 1 or 1 do end",
	},
	"meta": {
		"do local p = setmetatable({}, { __index = $T, __newindex = $T }) p[$key] = $any emit(p.x, p[$key], rawget(p, 'x')) end",
		"do local p = setmetatable({ x = 1 }, { __index = function(t, k) return k, 2 end, __newindex = function(t, k, v) rawset(t, k, emit(v)) end }) p[$key] = $any emit(p.y, p[$key]) end",
		"do local p = setmetatable({}, { __metatable = $any }) emit(getmetatable(p)) check(pcall(setmetatable, p, nil)) end",
		"meta.__le = ($condition) and function(a, b) return emit(worth(a) <= worth(b)) end or nil",
	},
	"library": {
		"emit(unpack(l1))", "table.insert(l1, $int)", "table.insert(l1, 1, $int)", "emit(table.remove(l1))", "emit(table.remove(l1, $int))", "table.sort(l1)",
		"table.sort(l1, function(a, b) return a > b end)", "check(pcall(table.concat, l1, $S, $int, $int))", "emit(table.maxn($T), $S:byte($int, $int))", "emit(math.modf($number))",
		"emit(tonumber('$digits'), tonumber('$digit$digit', 16))", "check(pcall(string.char, $int, 65))", "emit(string.format('%q', $string))",
		"emit(string.format('%$flags$float|%$flags$float', tame($number), $int / 7 * 10 ^ ($int % 20)))", "emit(string.format('%$flags$integer%%', tame($number)))",
		"emit(string.format('%$flagss', $string))", "check(pcall(string.find, '$subject', '$pattern', $int))", "check(pcall(string.find, '$subject', '$letter', $int, true))",
		"check(pcall(string.match, '$subject', '$pattern'))", "check(pcall(string.gsub, '$subject', '$pattern', $replacement))", "check(pcall(string.gsub, '$subject', '$pattern', '-', $int))",
		"check(pcall(function() for a, b in ('$subject'):gmatch('$pattern') do emit(a, b) end end))",
	},
	"digit": {"1", "0", "9", "e", "a"}, "digits": {"$digit", "$digits$digits", "$digits$digits", ".", "-", "+", " ", "0x", "_", "p"},
	"flags": {"", "", "5", "-8", "08", "+", " ", "#", ".0", ".3", "+012.4", "#.0", "- 9.12", "#06"}, "float": {"f", "e", "g", "G", "E"}, "integer": {"d", "i", "x", "X", "o", "u"},
	"letter":      {"a", "a", "b", "A", "1", " ", "(", ")", "-", ".", "]", "^", "%", `\200`},
	"subject":     {"$letter$letter$letter", "$subject$subject", "$subject$letter", ""},
	"class":       {"a", "b", ".", "%a", "%d", "%s", "%W", "%p", "%l", "%U", "%x", "%c", "%.", "[ab]", "[^a]", "[a-c1]", "[%d-]", "[]a]", "[^%s)]", "[$letter$letter$letter]", "$letter"},
	"item":        {"$class", "$class*", "$class+", "$class-", "$class?", "($item)", "($item$item)", "()", "%b()", "%f[%a]", "%f[^a]", "%1", "$item$item"},
	"pattern":     {"$item", "$item$item", "$item$item$item", "^$item$item", "$item$item$"},
	"replacement": {"'x'", "'%0%0'", "'<%1>'", "'%2%%'", "7", "{ a = 1, b = false, [1] = 'one' }", "emit", "none"},
}

var symbol = regexp.MustCompile(`\$(\.\.\.|flags|[A-Z]|[a-z]+)`)

// place is what is allowed where a symbol stands.
type place struct {
	depth                     int
	inLoop, variadic, mayCall bool // only the top level calls f1 to f3, so nothing recurses
}

func randomProgram(prelude string, seed uint64) string {
	random := rand.New(rand.NewPCG(seed, 0))
	body := expand(random, strings.Repeat("$statement\n", 12), place{mayCall: true})
	return prelude + body + `for i = 1, math.min(#closures, 20) do emit(closures[i](i, 2)) end
emit(n1, n2, n3, s1, s2, a1, a2, a3, g1, g2, t1.x, t2.y, worth(o1), unpack(l1))
return table.concat(out, " ")`
}

func expand(random *rand.Rand, template string, at place) string {
	const deepest = 7
	return symbol.ReplaceAllStringFunc(template, func(name string) string {
		inner := at
		inner.depth++
		switch name = name[1:]; {
		case name == "..." && at.variadic:
			return "..."
		case name == "...":
			return "id(1, nil)"
		case name == "F" && !at.mayCall:
			return "id"
		case name == "F":
			return []string{"f1", "f2", "f3"}[random.IntN(3)]
		case name == "break" && at.inLoop:
			return expand(random, "if $condition then $block do break end end", inner)
		case name == "break":
			return "none()"
		case name == "loop":
			name, inner.inLoop = "block", true
		case name == "leaf" || name == "variadic":
			name, inner = "body", place{depth: inner.depth, variadic: name == "variadic"}
		case name == "risky":
			inner = place{depth: inner.depth}
		}
		choices := grammar[name]
		if at.depth >= deepest && len(name) > 1 {
			choices = choices[:1]
		}
		return expand(random, choices[random.IntN(len(choices))], inner)
	})
}
