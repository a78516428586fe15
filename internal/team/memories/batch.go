package memories

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/belay/belay/internal/memory"
	"github.com/belay/belay/internal/memory/rank"
	"github.com/belay/belay/internal/platform/secret"
)

// A choice is a project_id. null chooses the global space, which is not the same as leaving it out.
type choice struct {
	given bool
	id    string
}

func (c *choice) UnmarshalJSON(data []byte) error {
	err := json.Unmarshal(data, &c.id)
	c.given = c.id != "" || string(data) == "null"
	return err
}

// A workspace says where the caller is.
type workspace struct {
	RepoURL  string `json:"repo_url"`
	RepoPath string `json:"repo_path"`
	Project  choice `json:"project_id"`
}

// A batch is the body of batch-mutate.
type batch struct {
	workspace
	Cards struct {
		workspace
		Conversation string `json:"conversation_id"`
		Items        []struct {
			Summary      string                            `json:"summary"`
			Verification struct{ Method, Evidence string } `json:"verification"`
			Supersedes   []string                          `json:"supersedes"`
			Tags         []string                          `json:"tags"`
			TTL          string                            `json:"ttl_at"`
			Project      choice                            `json:"project_id"`
			Task         string                            `json:"task_id"`
		} `json:"items"`
	} `json:"working_cards"`
	Rules []struct {
		Category, Rule, Confidence, Supersedes string
	} `json:"self_rules"`
	Evidence []struct {
		Capability, Approach, Status, Context string
		Paths                                 []string `json:"artifact_paths"`
		Project                               choice   `json:"project_id"`
	} `json:"evidence"`
	Verifications []struct {
		Fact                      string `json:"fact_id"`
		Method, Outcome, Evidence string
	} `json:"verifications"`
}

// The sections of a batch.
const (
	cardSection         = "working_cards"
	ruleSection         = "self_rules"
	evidenceSection     = "evidence"
	verificationSection = "verifications"
)

// filesLabel starts the line of a note that lists its artifact_paths.
const filesLabel = "Files"

// A draft is one entry of a batch on its way in.
type draft struct {
	section    string
	index      int
	item       memory.Item // of a verification: the ID judged, and How
	judgement  memory.Judgement
	supersedes []string
	project    choice
	task       string
	paths      []string
	masked     bool
	refusal    error

	space   string
	global  bool
	private bool // of a verification: where its memory lies
}

// A refusal is why an entry is not stored, and would not be on a second try.
type refusal struct{ reason, text string }

func (r *refusal) Error() string { return r.text }

func refuse(reason, format string, args ...any) error {
	return &refusal{reason, fmt.Sprintf(format, args...)}
}

func refused(err error) bool { return errors.As(err, new(*refusal)) }

func join(separator string, parts ...string) string {
	return strings.TrimSpace(strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), separator))
}

func labelled(label, value string) string {
	if value == "" {
		return ""
	}
	return label + ": " + value
}

// drafts turns cards into facts, rules into global preferences and evidence into notes.
func (b batch) drafts() (all []draft) {
	for i, c := range b.Cards.Items {
		d := draft{section: cardSection, index: i, supersedes: c.Supersedes, project: c.Project, task: c.Task,
			item: memory.Item{
				Kind: memory.Fact, Text: c.Summary, Keywords: c.Tags, Session: b.Cards.Conversation,
				How: join(": ", c.Verification.Method, c.Verification.Evidence)}}
		var err error
		d.item.Expires, err = memory.ParseExpiry(c.TTL)
		if err != nil || d.item.Expired(time.Now()) {
			d.refusal = refuse("invalid", "ttl_at must be a time to come, such as %s",
				time.Now().UTC().AddDate(0, 1, 0).Format(time.RFC3339))
		}
		if severalCards(c.Summary) {
			d.refusal = refuse("meta_card_summary", "it holds several cards: save each on its own")
		}
		all = append(all, d)
	}
	for i, r := range b.Rules {
		d := draft{section: ruleSection, index: i, project: choice{given: true}, supersedes: strings.Fields(r.Supersedes),
			item: memory.Item{Kind: memory.Preference, Text: r.Rule, Keywords: strings.Fields(r.Category),
				How: labelled("confidence", r.Confidence)}}
		categories := []string{"", "identity", "voice", "work_style", "strength", "preference", "rule"}
		if !slices.Contains(categories, r.Category) || rank.Fold(r.Rule) == "" {
			d.refusal = refuse("self_rule_rejected",
				"give a rule, in the category identity, voice, work_style, strength, preference or rule")
		}
		all = append(all, d)
	}
	for i, e := range b.Evidence {
		d := draft{section: evidenceSection, index: i, project: e.Project, paths: e.Paths,
			item: memory.Item{Kind: memory.Note, Session: b.Cards.Conversation, Text: join("\n",
				e.Capability, labelled("Approach", e.Approach), labelled("Context", e.Context), labelled("Status", e.Status),
				labelled(filesLabel, strings.Join(e.Paths, ", ")))}}
		if rank.Fold(e.Capability) == "" {
			d.refusal = refuse("invalid", "give the capability")
		}
		all = append(all, d)
	}
	for i := range all {
		if all[i].refusal == nil {
			all[i].refusal = all[i].clean()
		}
	}
	for i, v := range b.Verifications {
		d := draft{section: verificationSection, index: i, judgement: memory.Judgement(v.Outcome),
			item: memory.Item{ID: v.Fact, Text: "."}}
		d.item.How = join(": ", v.Method, v.Evidence)
		var err error
		if d.masked, err = admit(&d.item); err != nil {
			d.refusal = refuse("invalid", "%v", err)
		} else if !slices.Contains([]memory.Judgement{memory.Confirmed, memory.Wrong, memory.Ambiguous}, d.judgement) {
			d.refusal = refuse("invalid", "the outcome must be confirmed, refuted or ambiguous")
		}
		all = append(all, d)
	}
	return all
}

func (d *draft) clean() (err error) {
	d.item.Text = strings.TrimSpace(strings.ReplaceAll(strings.TrimPrefix(d.item.Text, "\ufeff"), "\r\n", "\n"))
	d.masked, err = admit(&d.item)
	switch words := rank.Fold(strings.ReplaceAll(d.item.Text, secret.Masked, "")); {
	case err != nil:
		return refuse("invalid", "%v", err)
	case len(d.supersedes) > memory.MaxKeywords:
		return refuse("invalid", "supersede at most %d memories at a time", memory.MaxKeywords)
	case strings.Contains(d.item.Text, "[REDACTED"), words == "" && strings.Contains(d.item.Text, secret.Masked):
		return refuse("residual_marker", "it holds a redaction mark, or only a secret: say where the secret is kept instead")
	case words == "":
		return refuse("invalid", "it holds no words")
	}
	return nil
}
