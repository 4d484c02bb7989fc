package amend

import (
	"testing"

	"hpcq/parse/model"
)

func TestValuesAreReadOrRefused(t *testing.T) {
	const refused = ""
	for aspect, cases := range map[model.Aspect]map[string]string{
		model.TimeAspect: {"90m": "1h30m", "1-12:00:30": "1d12h30s", "90": refused, "0h": refused,
			"2562047h47m": refused},
		model.MemoryAspect: {"1.5G": "1536M", "64 GiB": "64G", "64": refused, "0G": refused},
		model.CPUsAspect:   {"8": "8", "0": refused, "1.5": refused, "100000001": refused},
		model.GPUsAspect:   {"0": "0", "-1": refused},
		model.QueueAspect:  {"a,b": "a,b", "": refused, "-l": refused, "a b": refused, "a\x1b": refused},
	} {
		for text, want := range cases {
			var to model.Amendment
			err := Set(&to, aspect, text)
			if (err != nil) != (want == refused) || err == nil && to.Text(aspect) != want {
				t.Errorf("%s %q: got %q, %v; want %q", aspect, text, to.Text(aspect), err, want)
			}
		}
	}
}
