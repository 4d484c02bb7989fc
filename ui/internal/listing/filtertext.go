package listing

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Within name:, comment: and account:, double quotes keep spaces and commas in a value.
const quote = `"`

var (
	filterWord = regexp.MustCompile(`!?(?i:name|comment|account):(?:"[^"]*"?|[^\s\pZ"])*|[^\s\pZ]+`)
	nameValue  = regexp.MustCompile(`(?:"[^"]*"|[^,"])+`)
)

// splitFilter refuses a plain word right after a name without quotes, since it may be the rest of that name.
func splitFilter(text string) ([]string, error) {
	words := filterWord.FindAllString(text, -1)
	for i, typed := range words {
		prefix, list, isName := cutName(typed)
		if !isName {
			continue
		}
		if strings.Count(list, quote)%2 != 0 {
			return nil, errors.New(`close the quotes, as in name:"my sweep"`)
		}
		plain := leadingPlainWords(words[i+1:])
		if len(plain) > 0 && list != "" && !strings.Contains(list, quote) {
			rest := strings.Join(plain, " ")
			return nil, fmt.Errorf("for a name with a space, write %s; for a name and a word, %s %s",
				prefix+quoteEach(strings.Trim(list+" "+rest, "'")), rest, typed)
		}
	}
	return words, nil
}

// FilterText makes a filter of a command's arguments. One that starts with name: is a name, spaces and all,
// unless it holds other qualifiers too.
func FilterText(args []string) string {
	words := slices.Clone(args)
	for i, arg := range args {
		prefix, list, isName := cutName(strings.TrimSpace(arg))
		if !isName || list == "" || strings.Contains(list, quote) {
			continue
		}
		later := strings.Fields(list)[1:]
		isOneName := len(leadingPlainWords(later)) == len(later)
		needsQuotes := len(later) > 0 || len(leadingPlainWords(args[i+1:])) > 0
		if isOneName && needsQuotes {
			words[i] = prefix + quoteEach(list)
		}
	}
	return strings.Join(words, " ")
}

// NameWord is the word of a filter that asks for the names that a pattern spells.
func NameWord(pattern string) string { return NameQualifier.with(pattern) }

// NamePattern is the pattern in an argument that is a name, with or without name: before it.
func NamePattern(arg string) string {
	if list, isQualified := strings.CutPrefix(arg, NameWord("")); isQualified {
		return strings.ReplaceAll(list, quote, "")
	}
	return arg
}

// cutName splits "!name:a,b", or the same of comment:, after its colon.
func cutName(typed string) (prefix, list string, isName bool) {
	qualifier, list, isQualified := cutQualifier(strings.TrimPrefix(typed, Not))
	return strings.TrimSuffix(typed, list), list, isQualified && qualifier.takesText()
}

func leadingPlainWords(words []string) []string {
	for i, typed := range words {
		if _, _, isQualified := cutQualifier(typed); isQualified || strings.HasPrefix(typed, Not) {
			return words[:i]
		}
	}
	return words
}

func quoteEach(list string) string {
	return quote + strings.Join(commaSeparated(list), quote+","+quote) + quote
}

// spellName writes a pattern so that splitNames reads it back. A * stands in for a quote, which cannot be written.
func spellName(pattern string) string {
	pattern = strings.ReplaceAll(pattern, quote, "*")
	if strings.Contains(pattern, ",") || strings.ContainsFunc(pattern, unicode.IsSpace) {
		return quote + pattern + quote
	}
	return pattern
}

func splitNames(list string) []string {
	var names []string
	for _, value := range nameValue.FindAllString(list, -1) {
		if name := strings.ReplaceAll(value, quote, ""); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// AccountWord is the word of a filter that asks for just this account. On PBS that is any text of the job's owner.
func AccountWord(account string) string { return AccountQualifier.with(account) }

// spellAccount writes an account so that splitAccounts reads it back. A quote in it is doubled.
func spellAccount(account string) string {
	if strings.ContainsAny(account, ","+quote+Not) || strings.ContainsFunc(account, unicode.IsSpace) {
		return quote + strings.ReplaceAll(account, quote, quote+quote) + quote
	}
	return account
}

func splitAccounts(list string) ([]string, error) {
	if strings.Count(list, quote)%2 != 0 {
		return nil, errors.New(`close the quotes, as in account:"my project"`)
	}
	accounts := nameValue.FindAllString(list, -1)
	for i, typed := range accounts {
		if strings.HasPrefix(typed, quote) && strings.HasSuffix(typed, quote) {
			accounts[i] = strings.ReplaceAll(typed[1:len(typed)-1], quote+quote, quote)
		}
	}
	return accounts, nil
}
