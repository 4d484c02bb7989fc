// Package pick chooses between two values within an expression.
package pick

// If is yes where the condition holds, and otherwise no.
func If[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}
