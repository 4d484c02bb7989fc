package slurm

import (
	"cmp"
	"errors"
	"io"
	"strings"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

// accounting is the controller's own copy of the associations and QOS, with what is in use of each limit.
type accounting struct {
	defaultAccounts map[string]string // by user
	associations    map[associationKey]*association
	inOrder         []*association
	children        map[string][]string // by account
	accountsByUser  map[string][]string
	qos             map[string]*qosRecord
	qosInOrder      []*qosRecord
}

// associationKey has no user for an account, and no partition unless the association is for one alone.
type associationKey struct{ account, user, partition string }

type association struct {
	associationKey
	uid    string
	parent string // of an account
	limits []limit
}

type qosRecord struct {
	name   string
	limits []limit
	// Slurm shows a QOS's limits for each account and user only under those that have had a job in it.
	byAccount, byUser map[string][]limit
}

// section is a part of the output of scontrol show assoc_mgr.
type section uint8

const (
	inPreamble section = iota
	inAssociation
	inQOS
	inAccountLimits // of a QOS
	inUserLimits    // of a QOS
)

// accountingReader follows whose limits the lines are about.
type accountingReader struct {
	*accounting
	section     section
	association *association
	record      *qosRecord
	holder      string // the account or user under a QOS
	sawHeading  bool
}

func (a *accounting) read(r io.Reader) error {
	*a = accounting{
		defaultAccounts: map[string]string{},
		associations:    map[associationKey]*association{},
		children:        map[string][]string{},
		accountsByUser:  map[string][]string{},
		qos:             map[string]*qosRecord{},
	}
	reader := accountingReader{accounting: a}
	lines := text.NewLines(r)
	for lines.NextContent() {
		reader.readLine(strings.TrimSpace(lines.Text))
	}
	if !reader.sawHeading && len(a.associations)+len(a.qos) == 0 {
		return cmp.Or(lines.Err(), errors.New("its output has no associations"))
	}
	return lines.Err()
}

func (r *accountingReader) readLine(line string) {
	isName := !strings.ContainsAny(line, "= ")
	switch {
	case strings.HasPrefix(line, "Current Association Manager"):
		r.sawHeading = true
	case strings.HasPrefix(line, "UserName="):
		fields := splitAttributes(line)
		r.defaultAccounts[withoutNumber(fields.get("UserName"))] = present(fields.get("DefAccount"))
	case strings.HasPrefix(line, "ClusterName="):
		r.startAssociation(splitAttributes(line))
	case strings.HasPrefix(line, "QOS="):
		r.startQOS(withoutNumber(splitAttributes(line).get("QOS")))
	case line == "Account Limits" && r.section >= inQOS:
		r.section = inAccountLimits
	case line == "User Limits" && r.section >= inQOS:
		r.section = inUserLimits
	case isName:
		r.holder = withoutNumber(line)
	case strings.HasPrefix(line, "ParentAccount=") && r.section == inAssociation:
		r.setParent(splitAttributes(line))
	case strings.HasPrefix(line, "Grp") || strings.HasPrefix(line, "Max") || strings.HasPrefix(line, "Min"):
		r.addLimits(line)
	}
}

// withoutNumber reads "alice(1000)".
func withoutNumber(s string) string {
	name, _, _ := strings.Cut(s, "(")
	return name
}

func (r *accountingReader) startAssociation(fields attributes) {
	user, uid, _ := strings.Cut(strings.TrimSuffix(fields.get("UserName"), ")"), "(")
	key := associationKey{fields.get("Account"), user, fields.get("Partition")}
	r.section = inAssociation
	r.association = &association{associationKey: key, uid: uid}
	r.associations[key] = r.association
	r.inOrder = append(r.inOrder, r.association)
	r.accountsByUser[user] = append(r.accountsByUser[user], key.account)
}

func (r *accountingReader) setParent(fields attributes) {
	own := r.association
	if fields.get("DefAssoc") == "Yes" && r.defaultAccounts[own.user] == "" {
		r.defaultAccounts[own.user] = own.account
	}
	if own.user == "" {
		own.parent = withoutNumber(fields.get("ParentAccount"))
		r.children[own.parent] = append(r.children[own.parent], own.account)
	}
}

func (r *accountingReader) startQOS(name string) {
	r.section = inQOS
	r.record = &qosRecord{name: name, byAccount: map[string][]limit{}, byUser: map[string][]limit{}}
	r.qos[name] = r.record
	r.qosInOrder = append(r.qosInOrder, r.record)
}

func (r *accountingReader) addLimits(line string) {
	switch r.section {
	case inAssociation:
		r.association.limits = appendLimits(r.association.limits, line)
	case inQOS:
		r.record.limits = appendLimits(r.record.limits, line)
	case inAccountLimits:
		r.record.byAccount[r.holder] = appendLimits(r.record.byAccount[r.holder], line)
	case inUserLimits:
		r.record.byUser[r.holder] = appendLimits(r.record.byUser[r.holder], line)
	}
}

// associationOf is nil if the user has none in the account that serves the partition.
func (a *accounting) associationOf(account, user, partition string) *association {
	return cmp.Or(
		a.associations[associationKey{account, user, partition}],
		a.associations[associationKey{account, user, ""}],
	)
}

// maxDepth ends a walk of accounts that damaged text has made a circle of.
const maxDepth = 64

// ancestry is an account and those above it, as far as they are shown.
func (a *accounting) ancestry(account string) []*association {
	var line []*association
	for range maxDepth {
		next := a.associations[associationKey{account: account}]
		if next == nil {
			break
		}
		line = append(line, next)
		account = next.parent
	}
	return line
}

// family is an account and all those below it.
func (a *accounting) family(account string) []string {
	accounts := []string{account}
	for i := 0; i < len(accounts) && len(accounts) <= len(a.associations); i++ {
		accounts = append(accounts, a.children[accounts[i]]...)
	}
	return accounts
}

// limitsFor is a QOS's limits, with one account's and one user's use of them. Older versions list users by number.
func (q *qosRecord) limitsFor(account, user, uid string) []limit {
	limits := append([]limit(nil), q.limits...)
	limits = append(limits, limitsOfHolder(q.byAccount, account)...)
	return append(limits, limitsOfHolder(q.byUser, user, uid)...)
}

// limitsOfHolder takes those of another holder, with nothing in use, for one that has had no job yet.
func limitsOfHolder(byHolder map[string][]limit, names ...string) []limit {
	for _, name := range names {
		if limits, listed := byHolder[name]; listed {
			return limits
		}
	}
	for _, others := range byHolder {
		unused := append([]limit(nil), others...)
		for i := range unused {
			unused[i].used = model.Some[int64](0)
		}
		return unused
	}
	return nil
}
