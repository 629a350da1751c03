//go:build unix

package main

import (
	"fmt"
	"io"
	"slices"
	"text/tabwriter"
)

// printTable writes the rows by situation, each with its CPU as a multiple of ctrlvet's.
func printTable(w io.Writer, rows []row) error {
	if len(rows) == 0 {
		return nil
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(table, "situation\ttool\tCPU s\twall s\tpeak MB\tCPU / ctrlvet's\texit status\t")
	for _, s := range allSituations {
		// A moved checkout is to cost what a warm run does.
		base := s
		if s == moved {
			base = warm
		}
		ours := slices.IndexFunc(rows, func(r row) bool {
			return r.situation == base && (r.tool == "ctrlvet" || r.tool == "vettool") && !r.stopped
		})
		for _, r := range rows {
			if r.situation != s {
				continue
			}
			bound, status, ratio := "", fmt.Sprint(r.status), "-"
			if r.stopped {
				bound, status = ">", "stopped"
			}
			if ours >= 0 {
				ratio = fmt.Sprintf("%s%.2f", bound, r.cpu.Seconds()/rows[ours].cpu.Seconds())
			}
			fmt.Fprintf(table, "%s\t%s\t%s%.2f\t%s%.2f\t%s%d\t%s\t%s\t\n",
				s, r.tool, bound, r.cpu.Seconds(), bound, r.wall.Seconds(), bound, r.peak/1e6, ratio, status)
		}
	}
	return table.Flush()
}
