package model

// Setter is the kind of thing that sets a limit.
type Setter string

// The setters.
const (
	SetByQOS         Setter = "qos"
	SetByAccount     Setter = "account"
	SetByLicence     Setter = "licence" // or another stock of the whole cluster, counted in units
	SetByQuota       Setter = "quota"
	SetByQueue       Setter = "queue"
	SetByEnvironment Setter = "parallel environment"
	SetByCluster     Setter = "cluster"
)

// Allowance is a limit that binds a user, with its use.
type Allowance struct {
	Cluster  string
	Setter   Setter
	Name     string // of the setter, bare: "dept"
	Resource Resource
	Per      Per
	Minimum  bool
	Budget   bool // it stays spent when the jobs end
	// Limit is unknown where it is no one number. Used is unknown for a limit on each job, and where it is not told.
	Limit, Used Opt[int64]
	Enforced    Answer

	// Whose use it is, where the limit is for one user or account, or for each.
	User, Account string
	Queues        []string // where it binds; none for everywhere
	Notes         []string // what else narrows it, as phrases: "not with QOS high"
	// Jobs is those that it is about. It is zero where that is all of them, or takes more to tell.
	Jobs JobScope
}

// JobScope picks jobs. An empty list takes in all.
type JobScope struct{ Users, Accounts, QOS, Queues []string }

// Reached reports whether the limit is known to leave nothing.
func (a *Allowance) Reached() bool {
	known := a.Limit.Known() && a.Used.Known()
	return known && a.Enforced != No && !a.Minimum && a.Used.Or(0) >= a.Limit.Or(0)
}

// Allowances is the limits of a cluster that bind a user, or everyone.
type Allowances struct {
	List []Allowance
	// Caveats says, in sentences, what the list may lack, or why it is short.
	Caveats []string
	// Private is those of the Caveats that are about what the site keeps from the user.
	Private []Subject
}
