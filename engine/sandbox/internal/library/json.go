package library

import "github.com/assay-engine/assay/engine/sandbox/internal/vm"

var jsonFunctions = functions{
	"decode": jsonDecode,
	"encode": func(c vm.Call) int { return c.ReturnString(string(c.Encode("value", c.Any(1)))) },
}

var jsonConstants = map[string]vm.Value{"null": vm.Null}

func jsonDecode(c vm.Call) int {
	value, err := c.Decode("decoded", []byte(c.Text(1)))
	if err != nil {
		c.Refuse(1, "%s", err)
	}
	return c.Return(value)
}
