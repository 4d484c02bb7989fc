package text

// Element is a piece of an XML document.
type Element struct {
	Name     string
	Label    string // its "name" attribute
	Kind     string // its "dominance" attribute, by which Grid Engine says where a value is from
	Text     string
	Children []*Element
	Parent   *Element
}

// Child is the first child with the name, or nil.
func (e *Element) Child(name string) *Element {
	if e != nil {
		for _, child := range e.Children {
			if child.Name == name {
				return child
			}
		}
	}
	return nil
}

// Get is the text of the first child with the name.
func (e *Element) Get(name string) string {
	if child := e.Child(name); child != nil {
		return child.Text
	}
	return ""
}

// Find returns the descendants with the name, however deep. Vendors wrap the same list in different elements.
func (e *Element) Find(name string) []*Element {
	if e == nil {
		return nil
	}
	var found []*Element
	for _, child := range e.Children {
		if child.Name == name {
			found = append(found, child)
		}
		found = append(found, child.Find(name)...)
	}
	return found
}

// Texts is the text of each element that Find returns.
func (e *Element) Texts(name string) []string {
	var texts []string
	for _, found := range e.Find(name) {
		texts = append(texts, found.Text)
	}
	return texts
}

// FirstText is the first of Texts, or empty if there is none.
func (e *Element) FirstText(name string) string {
	if found := e.Find(name); len(found) > 0 {
		return found[0].Text
	}
	return ""
}
