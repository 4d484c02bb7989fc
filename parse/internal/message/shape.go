package message

// shape is a hash of what kinds of word a line has, and of how they are spaced. The rows of a table have few shapes,
// and prose has none of them. A line with no digit, such as a header, shares its shape only with its copies.
type shape = hash

// hash is FNV-1a, by the byte. It is in line because it sees every byte of a listing.
type hash uint64

// The kinds of byte, as bits that add up to the kind of a word.
const (
	kindSpace = 1 << iota
	kindDigit
	kindCapital
	kindSmall
	kindColon
	kindEquals
	kindBar
	kindOther
)

var kinds = func() (table [256]uint8) {
	for c := range table {
		switch {
		case c == ' ' || c == '\t':
			table[c] = kindSpace
		case c >= '0' && c <= '9':
			table[c] = kindDigit
		case c >= 'A' && c <= 'Z':
			table[c] = kindCapital
		case c >= 'a' && c <= 'z':
			table[c] = kindSmall
		case c == ':':
			table[c] = kindColon
		case c == '=':
			table[c] = kindEquals
		case c == '|':
			table[c] = kindBar
		default:
			table[c] = kindOther
		}
	}
	return table
}()

func (h hash) with(value uint8) hash {
	const fnvPrime = 1099511628211
	return (h ^ hash(value)) * fnvPrime
}

// withText passes over spaces.
func (h hash) withText(text string) hash {
	for i := range len(text) {
		if kinds[text[i]] != kindSpace {
			h = h.with(text[i])
		}
	}
	return h
}

func shapeOf(line string) shape {
	var ofWords shape = 1
	var all uint8
	for at := 0; at < len(line); {
		start := at
		for at < len(line) && kinds[line[at]] == kindSpace {
			at++
		}
		if at == len(line) {
			break
		}
		ofWords = ofWords.with(uint8(min(at-start, 2))).with(kinds[line[at]])
		var word uint8
		for ; at < len(line) && kinds[line[at]] != kindSpace; at++ {
			word |= kinds[line[at]]
		}
		ofWords = ofWords.with(word)
		all |= word
	}
	if all&(kindDigit|kindEquals) == 0 {
		return ofWords.withText(line)
	}
	return ofWords
}
