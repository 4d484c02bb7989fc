package saved

import (
	"cmp"
	"io"
	"time"

	"hpcq/parse"
	"hpcq/parse/model"
)

const maxClusters = 100

// Read reads all of r, and returns a backend for each cluster that it names, or one called name.
// Saved times have no zone, so they are taken to be in this machine's.
// The picture is there even with an error.
func Read(r io.Reader, name string) ([]*Backend, *parse.Picture, error) {
	all := model.Listing{Cluster: name}
	picture, err := parse.ReadPicture(r, time.Local, &all)
	if err != nil {
		return nil, picture, err
	}
	backends, err := backendsOf(all, picture)
	return backends, picture, err
}

func backendsOf(all model.Listing, picture *parse.Picture) ([]*Backend, error) {
	if len(all.Jobs)+len(all.Nodes) == 0 && all.Unreadable > 0 {
		return nil, all.Incomplete()
	}
	backends, err := byCluster(all)
	if err != nil {
		return nil, err
	}
	for _, b := range backends {
		b.picture = picture
		b.hasAnyJobs = len(all.Jobs) > 0
		b.hasAnyNodes = len(all.Nodes) > 0
		b.listing.Scheduler = picture.SchedulerOf(b.Name(), &all)
		if b.Name() == picture.RulesOf {
			b.rules = picture.Rules
		}
	}
	// Damage belongs to no one cluster, and is told once.
	first := &backends[0].listing
	first.Unreadable = all.Unreadable
	first.FirstUnreadable = all.FirstUnreadable
	first.Warning = cmp.Or(all.Warning, first.Warning)
	return backends, nil
}

// byCluster returns at least one backend.
func byCluster(all model.Listing) ([]*Backend, error) {
	var backends []*Backend
	listingOf := func(cluster string) *model.Listing {
		for _, b := range backends {
			if b.Name() == cluster {
				return &b.listing
			}
		}
		b := &Backend{listing: model.Listing{Cluster: cluster}}
		backends = append(backends, b)
		return &b.listing
	}
	for _, job := range all.Jobs {
		if len(backends) > maxClusters {
			return nil, &model.LimitError{What: "the output names over 100 clusters"}
		}
		listing := listingOf(job.Cluster)
		listing.Jobs = append(listing.Jobs, job)
		if !job.Tasks.Known() {
			listing.Warning = "it does not say how many tasks " + job.ID + " has, so the counts may be too low"
		}
	}
	if len(backends) == 1 {
		backends[0].listing.Details = all.Details // a copy would add to the peak of memory
	} else {
		for _, detail := range all.Details {
			listing := listingOf(detail.Job.Cluster)
			listing.Details = append(listing.Details, detail)
		}
	}
	for _, node := range all.Nodes {
		listing := listingOf(node.Cluster)
		listing.Nodes = append(listing.Nodes, node)
	}
	if len(backends) == 0 {
		listingOf(all.Cluster)
	}
	return backends, nil
}
