-- Stands before the scripts that change the index of unfiled work, which keyed.go describes.
local company_size, key_size = 16, 12
local overflow = string.rep("\0", key_size)

-- Adds an evaluation to the set of each of its keys, or removes it. The sets have the hash tag of the list.
local function each_set(command, lists, id, list)
  local holder = id .. list:sub(1, company_size)
  for at = company_size + 1, #list, key_size do
    local one = list:sub(at, at + key_size - 1)
    redis.call(command, lists .. one, one .. holder)
    if one == overflow then
      return
    end
  end
end

