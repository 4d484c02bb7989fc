package acting

import (
	"cmp"
	"fmt"
	"slices"

	"hpcq/parse/model"
	"hpcq/ui/internal/amend"
	"hpcq/ui/internal/tui/dialog"
)

// formAspects is what each field of a form on a request stands for.
type formAspects []model.Aspect

// aspectsOf leaves the QOS out where the scheduler, or the site, has none.
func aspectsOf(request model.Amendment) formAspects {
	isMissingQOS := func(aspect model.Aspect) bool { return aspect == model.QOSAspect && request.Text(aspect) == "" }
	return slices.DeleteFunc(slices.Clone(model.Aspects()), isMissingQOS)
}

func (aspects formAspects) fields(current, typed model.Amendment) []dialog.Field {
	fields := make([]dialog.Field, len(aspects))
	for i, aspect := range aspects {
		fields[i] = dialog.Field{
			Label:   aspect.String(),
			Current: cmp.Or(current.Text(aspect), "unset"),
			Example: amend.Example(aspect),
			Text:    typed.Text(aspect),
		}
	}
	return fields
}

func (aspects formAspects) read(texts []string) (model.Amendment, error) {
	var to model.Amendment
	for i, text := range texts {
		if text == "" {
			continue
		}
		if err := amend.Set(&to, aspects[i], text); err != nil {
			return model.Amendment{}, fmt.Errorf("%s: %w", aspects[i], err)
		}
	}
	return to, nil
}
