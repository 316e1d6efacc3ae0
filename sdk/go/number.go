package unavez

import "encoding/json"

// UnmarshalJSON reads a JSON number or string, and keeps every digit.
func (c *Cifra) UnmarshalJSON(data []byte) error { return readDigits(data, (*string)(c)) }

// UnmarshalJSON reads a JSON number or string.
func (t *Tarifa) UnmarshalJSON(data []byte) error { return readDigits(data, (*string)(t)) }

func readDigits(data []byte, into *string) error {
	if data[0] == '"' {
		return json.Unmarshal(data, into)
	}
	return json.Unmarshal(data, (*json.Number)(into))
}
