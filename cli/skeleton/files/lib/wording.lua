-- A module: code that scripts share. They load it with require("wording").
local wording = {}

---Gives "1 year" or "2 years".
---@param count number
---@param noun string
---@return string
function wording.plural(count, noun)
  return count .. " " .. noun .. (count == 1 and "" or "s")
end

return wording
