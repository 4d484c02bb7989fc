package slurm

import (
	"testing"
	"time"

	"hpcq/parse/model"
)

func TestANodesShardsAreCounted(t *testing.T) {
	const shared = "gpu:v100:2,shard:v100:8"
	var unknown model.Opt[int]
	for _, c := range []struct {
		gres, used string
		all, taken model.Opt[int]
	}{
		{shared, "gpu:v100:0(IDX:N/A),shard:v100:3(3/4,0/4)", model.Some(8), model.Some(3)},
		{shared, "gpu:v100:0(IDX:N/A),shard:v100:0(0/4,0/4)", model.Some(8), model.Some(0)},
		{"gpu:2(S:0),shard:a:4(S:0),shard:b:2", "gpu:0,shard:5", model.Some(6), model.Some(5)},
		{shared, "cpu=2,mem=1G,gres/shard=7,gres/shard:v100=7", model.Some(8), model.Some(7)},
		{shared, "cpu=2,mem=1G", model.Some(8), unknown},
		{"gpu:2", "gpu:1,shard:0", unknown, unknown},
	} {
		node := nodeRecord{state: "mixed", gres: c.gres, gresUsed: c.used}.node(1, time.UTC)
		if node.Shards != c.all || node.ShardsUsed != c.taken {
			t.Errorf("%s with %s: got %v of %v", c.gres, c.used, node.ShardsUsed, node.Shards)
		}
	}
}
