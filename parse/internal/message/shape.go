package message

// shape is a hash of what kinds of word a line has, and of how they are spaced. The rows of a table have few shapes,
// and prose has none of them. A line with no digit, such as a header, shares its shape only with its copies.
type shape uint64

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

func (s shape) with(value uint8) shape {
	const fnvPrime = 1099511628211
	return (s ^ shape(value)) * fnvPrime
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
		for at := range len(line) {
			ofWords = ofWords.with(line[at])
		}
	}
	return ofWords
}
