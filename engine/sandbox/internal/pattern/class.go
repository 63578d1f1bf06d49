package pattern

// classAt gives the item at p that stands for one byte: "x", ".", "%d" or "[…]".
func (m *Matcher) classAt(p int) string {
	rest := m.pattern[p:]
	switch rest[0] {
	case '%':
		if len(rest) == 1 {
			m.host.Fail("malformed pattern (ends with '%%')")
		}
		return rest[:2]
	case '[':
		return m.set(rest)
	}
	return rest[:1]
}

func (m *Matcher) set(rest string) string {
	first := 1
	if len(rest) > 1 && rest[1] == '^' {
		first++
	}
	for i := first; i < len(rest); i++ {
		if rest[i] == '%' {
			i++
		} else if rest[i] == ']' && i > first {
			m.host.Burn(i / 4)
			return rest[:i+1]
		}
	}
	m.host.Burn(len(rest) / 4)
	m.host.Fail("malformed pattern (missing ']')")
	return ""
}

func inClass(class string, c byte) bool {
	switch {
	case len(class) == 1:
		return class[0] == '.' || class[0] == c
	case class[0] == '%':
		return inNamedClass(class[1], c)
	case class[1] == '^':
		return !inSet(class[2:], c)
	}
	return inSet(class[1:], c)
}

// inSet takes the members of a set with the closing bracket.
func inSet(set string, c byte) bool {
	for len(set) > 1 {
		found, size := set[0] == c, 1
		if set[0] == '%' {
			found, size = inNamedClass(set[1], c), 2
		} else if len(set) > 3 && set[1] == '-' {
			found, size = set[0] <= c && c <= set[2], 3
		}
		if found {
			return true
		}
		set = set[size:]
	}
	return false
}

// inNamedClass follows C's own locale, in which only ASCII has letters. A capital names the complement.
func inNamedClass(name, c byte) bool {
	var found bool
	switch name | 0x20 {
	case 'a':
		found = isLetter(c)
	case 'c':
		found = c < ' ' || c == 0x7f
	case 'd':
		found = isDigit(c)
	case 'l':
		found = 'a' <= c && c <= 'z'
	case 'p':
		found = ' ' < c && c < 0x7f && !isLetter(c) && !isDigit(c)
	case 's':
		found = c == ' ' || '\t' <= c && c <= '\r'
	case 'u':
		found = 'A' <= c && c <= 'Z'
	case 'w':
		found = isLetter(c) || isDigit(c)
	case 'x':
		found = isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'f'
	case 'z':
		found = c == 0
	default:
		return name == c
	}
	return found == (name >= 'a')
}

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
