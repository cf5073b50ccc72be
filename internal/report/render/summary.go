package render

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xquare/conformance/internal/catalog"
	"github.com/xquare/conformance/internal/report/review"
	"github.com/xquare/conformance/internal/rules"
)

// The files of a summary.
const (
	summaryHTML = "summary.html"
	summaryCSV  = "summary.csv"
)

// summaryRow is one report. The levels and failures of one that is not truthful stay empty, so
// that nobody reads a forged level off the table.
type summaryRow struct {
	Vendor, Version, Endpoint, Client, Date, Suite, Profile, Signer, Path string

	Status  badge
	Trusted bool
	Failed  []string
	Reasons []string
}

var statusBadges = map[review.Status]badge{
	review.Accepted: passed, review.Verified: passed, review.Refused: warning,
	review.NotTruthful: failed, review.Unreadable: unverified,
}

// Summary draws many reviews as one table, by vendor and then newest first.
func Summary(reviews []review.Review, now time.Time) ([]File, error) {
	var rows []summaryRow
	for _, v := range reviews {
		rows = append(rows, summaryRowOf(v))
	}
	slices.SortStableFunc(rows, func(a, b summaryRow) int {
		return cmp.Or(strings.Compare(strings.ToLower(a.Vendor), strings.ToLower(b.Vendor)), strings.Compare(b.Date, a.Date))
	})
	html, htmlErr := execute(pages(), "summary.html", struct {
		Rows []summaryRow
		Now  time.Time
	}{rows, now})
	table, csvErr := csvOf(rows)
	return []File{{summaryHTML, html}, {summaryCSV, table}}, errors.Join(htmlErr, csvErr)
}

func summaryRowOf(v review.Review) summaryRow {
	row := summaryRow{Path: v.Path, Status: statusBadges[v.Status], Reasons: v.Reasons, Signer: v.Signer, Trusted: v.Trusted}
	row.Status.Word = string(v.Status)
	r := v.Report
	if r == nil {
		return row
	}
	row.Vendor, row.Version, row.Profile = r.Vendor.Name, r.Vendor.Version, r.Profile.Name
	row.Date, row.Suite = r.StartedAt.UTC().Format(time.DateOnly), strconv.Itoa(r.Suite)
	if v.Truthful() {
		row.Endpoint, row.Client = r.Standing(catalog.Endpoint), r.Standing(catalog.Client)
		for _, side := range r.Sides() {
			row.Failed = append(row.Failed, ruleIDs(r, side, catalog.Must, rules.Fail)...)
		}
	}
	return row
}

func csvOf(rows []summaryRow) ([]byte, error) {
	records := [][]string{{
		"vendor", "version", "status", "endpoint", "client", "failed_rules", "date", "suite", "profile", "signed_by", "trusted", "reasons", "file",
	}}
	for _, row := range rows {
		record := []string{
			row.Vendor, row.Version, row.Status.Word, row.Endpoint, row.Client, strings.Join(row.Failed, " "), row.Date, row.Suite,
			row.Profile, row.Signer, pick(row.Trusted, "yes", "no"), strings.Join(row.Reasons, "; "), row.Path,
		}
		for i, cell := range record {
			record[i] = csvText(cell)
		}
		records = append(records, record)
	}
	var b bytes.Buffer
	err := csv.NewWriter(&b).WriteAll(records)
	return b.Bytes(), err
}

// csvText keeps a spreadsheet from running a cell as a formula.
func csvText(cell string) string {
	cell = Printable(strings.Join(strings.Fields(cell), " "))
	if strings.IndexAny(cell, "=+-@") == 0 {
		return "'" + cell
	}
	return cell
}
