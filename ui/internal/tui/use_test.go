package tui

import "testing"

func TestARunningJobShowsItsUseAndItsNodeOnAKey(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		d.press("/train_unet enter")
		d.sees("% of 16 CPUs", "of 96G (61%)", "% of 2 GPUs")
		d.press("i")
		d.sees("GPUs on gpu01", "NVIDIA A100")
	})
}
