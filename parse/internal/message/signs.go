package message

// signs says which of the bytes that mark up a message a line has. One pass finds them all, and rules out nearly
// every line of output before any pattern is tried.
type signs uint8

const (
	signOfFence signs = 1 << iota
	signOfPrompt
	signOfHTML
	signOfEmphasis
	signOfValue // which neither a heading nor plain speech has
)

var signsOfByte = func() (table [256]signs) {
	for sign, set := range map[signs]string{
		signOfFence: "`~{}[", signOfPrompt: "$#%>❯➜»", signOfHTML: "<&", signOfEmphasis: "*<←👈",
		signOfValue: `0123456789=<"`,
	} {
		for i := range len(set) {
			table[set[i]] |= sign
		}
	}
	return table
}()

func signsOf(line string) signs {
	var all signs
	for i := range len(line) {
		all |= signsOfByte[line[i]]
	}
	return all
}

func (s signs) has(sign signs) bool { return s&sign != 0 }
