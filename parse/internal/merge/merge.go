// Package merge makes one picture of the blocks of a message: each job and each node once, from all that tell of it.
package merge

import (
	"cmp"
	"slices"
	"strconv"

	"hpcq/parse/model"
)

// Block is the output of one command in a message, as it was read.
type Block struct {
	// Where reads "squeue (lines 3-4)".
	Where string
	// IsExcerpt says that it is only a part of what its command prints.
	IsExcerpt bool
	// Quoted is how many replies deep it stands. The deeper is the older.
	Quoted  int
	Listing *model.Listing
}

// Picture is what the blocks tell together, beside the listing.
type Picture struct {
	// Schedulers has that of each cluster.
	Schedulers map[string]model.Scheduler
	// Remarks has sentences on how a job's blocks were put together, by its cluster and base id.
	Remarks map[model.Key][]string
	// Differences has a clause for each job or node on which two blocks disagree.
	Differences []string
	// NodesDiffer says that one of those is of a node.
	NodesDiffer bool
	// Recorded has the jobs, by cluster and base id, of which some block is a whole record that is not out of date.
	Recorded map[model.Key]bool
}

// Into adds the jobs and nodes of the blocks, which are in the message's order, to out.
// Those of a block that names no cluster must have out's.
func Into(out *model.Listing, blocks []Block) (Picture, error) {
	picture := Picture{
		Schedulers: map[string]model.Scheduler{}, Remarks: map[model.Key][]string{}, Recorded: map[model.Key]bool{},
	}
	home := out.Cluster
	for i, group := range byScheduler(blocks) {
		s := &site{Picture: &picture, scheduler: schedulerOf(group), home: home, homeName: home}
		if i > 0 {
			s.homeName = home + "/" + s.scheduler.String()
		}
		slices.SortStableFunc(group, func(a, b Block) int { return b.Quoted - a.Quoted })
		if err := s.addTo(out, group); err != nil {
			return picture, err
		}
	}
	out.Cluster = home
	for _, block := range blocks {
		out.Unreadable += block.Listing.Unreadable
		out.FirstUnreadable = cmp.Or(out.FirstUnreadable, block.Listing.FirstUnreadable)
		out.Warning = cmp.Or(out.Warning, block.Listing.Warning)
	}
	if len(blocks) > 0 {
		out.Scheduler = schedulerOf(byScheduler(blocks)[0])
	}
	return picture, nil
}

// byScheduler keeps PBS and Torque together, since not every output of theirs shows which of the two printed it.
func byScheduler(blocks []Block) [][]Block {
	var groups [][]Block
	places := map[model.Scheduler]int{}
	for _, block := range blocks {
		family := block.Listing.Scheduler.Family()
		if _, seen := places[family]; !seen {
			places[family] = len(groups)
			groups = append(groups, nil)
		}
		groups[places[family]] = append(groups[places[family]], block)
	}
	return groups
}

func schedulerOf(group []Block) model.Scheduler {
	for _, block := range group {
		if block.Listing.Scheduler == model.Torque {
			return model.Torque
		}
	}
	return group[0].Listing.Scheduler
}

// site merges the blocks of one scheduler.
type site struct {
	*Picture
	scheduler model.Scheduler
	// home is the cluster of the blocks that name none, and homeName is what it is called in the picture.
	home, homeName string
}

func (s *site) addTo(out *model.Listing, blocks []Block) error {
	out.Scheduler = s.scheduler
	for _, job := range s.mergeJobs(blocks) {
		out.Cluster = s.clusterName(job.Cluster, job.namesakes)
		if err := job.addTo(out); err != nil {
			return err
		}
		s.keepRemarks(job)
	}
	for _, node := range s.mergeNodes(blocks) {
		out.Cluster = s.clusterName(node.Cluster, 0)
		if err := out.AddNode(node.withAllQueues()); err != nil {
			return err
		}
	}
	return nil
}

// clusterName gives a job that has the id of others before it a cluster of its own: one cluster has an id once.
func (s *site) clusterName(cluster string, namesakes int) string {
	if cluster == s.home {
		cluster = s.homeName
	}
	if namesakes > 0 {
		cluster += "/" + strconv.Itoa(namesakes+1)
	}
	s.Schedulers[cluster] = s.scheduler
	return cluster
}

func (s *site) keepRemarks(job *sighting) {
	key := model.Key{Cluster: job.Cluster, Base: job.Base}
	if job.fullness == record {
		s.Recorded[key] = true
	}
	subject := "job " + job.ID
	if !job.HasID() {
		subject = "a job"
	}
	for _, difference := range job.differences {
		s.Differences = append(s.Differences, subject+" "+difference)
		s.Remarks[key] = append(s.Remarks[key], "The message differs: "+subject+" "+difference+".")
	}
	for _, where := range job.guessed {
		remark := "The id is not whole in " + where + ". That is taken to be of this job, the only one that fits."
		if !slices.Contains(s.Remarks[key], remark) {
			s.Remarks[key] = append(s.Remarks[key], remark)
		}
	}
}
