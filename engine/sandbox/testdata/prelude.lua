-- What every random program starts with. It returns all that it has emitted, as one line of text.
local out, closures = {}, {}
local function emit(...)
  out[#out + 1] = "#" .. select("#", ...)
  for i = 1, select("#", ...) do
    local v = select(i, ...)
    if v ~= v then v = "nan"
    elseif type(v) == "number" then v = string.format("%.17g", v)
    elseif type(v) == "string" then v = "'" .. v:gsub("[^%w ]", function(c) return "\\" .. c:byte() end)
    elseif type(v) == "boolean" then v = tostring(v)
    else v = type(v) end
    out[#out + 1] = v
  end
  return ...
end
-- The wording of the interpreter's own errors is free; that of the script's, marked "!", is not.
local function check(ok, e, ...)
  if ok or type(e) ~= "string" or e:find("!$") then emit(ok, e, ...) else emit(ok) end
end
local function tame(x) return x == x and x > -1e9 and x < 1e9 and x or 7 end
local function id(...) return ... end
local function none() end
local meta = {}
local function object(v) return setmetatable({ v = v }, meta) end
local function worth(x) return type(x) == "table" and rawget(x, "v") or type(x) == "number" and x or 3 end
for i, event in ipairs { "__add", "__sub", "__mul", "__div", "__mod", "__pow", "__concat" } do
  meta[event] = function(a, b) emit(event, a, b) return object(worth(a) * i - worth(b)) end
end
function meta.__unm(a) return object(-worth(a)) end
function meta.__eq(a, b) return emit(worth(a) == worth(b) and 1 or nil) end
function meta.__lt(a, b) return emit(worth(a) < worth(b) and "yes") end
function meta.__call(self, ...) return worth(self), ... end
function meta.__tostring(a) return "object" .. tame(worth(a)) end
local n1, n2, n3, s1, s2, a1, a2, a3 = 1, 2.5, -3, "alpha", "12", nil, false, "x"
local t1, t2, l1, o1, o2 = { x = 1 }, { y = false }, { 3, 1, 2 }, object(1), object(2)
local f1, f2, f3 = id, none, emit
g1, g2 = 0, "g"
