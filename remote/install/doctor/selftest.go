package doctor

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
)

const (
	mendReport  = "Mend any failure above first. If there is none, please report this, with the output of multichat doctor --json."
	mendBlocked = "See whether a virus scanner or a policy stops multichat, and allow it there."
	// atOnce keeps a small machine from starving a shell that it is interrupting.
	atOnce = 4
)

// A trial tries one thing for real, by multichat processes alone.
type trial struct {
	check Words
	run   func(*bench)
}

// selfTest runs the trials side by side, and reports them in order.
func (d *Doctor) selfTest(ctx context.Context) {
	shells, err := installedShells()
	if err != nil {
		d.wrong("Self-test", Failed, say("not tried, since there is no shell"), "Install one, then run multichat doctor again.")
		return
	}
	d.Busy("Making a scratch home")
	home, err := newScratch(d.engine.Settings.Current())
	if err != nil {
		d.wrong("Self-test", Failed, say("not tried, since no scratch home can be made: %v", explain(err)), "To run it, "+mendTemp+".")
		return
	}
	trials := []trial{{say("Self-test"), tellStory}}
	d.report.System.Shells = make([]ShellVersion, len(shells))
	for i, sh := range shells {
		trials = append(trials, shellTrial(sh, &d.report.System.Shells[i]))
	}
	trials = slices.Concat(trials, []trial{
		{say("Hosted program"), tryHosting}, {say("Long path"), tryLongPath}, {say("%v", linkName), tryLink}, {say("Folder in use"), tryFolderInUse},
	}, loginTrials())

	queue, results := make(chan int, len(trials)), make([]chan []Finding, len(trials))
	for i := range trials {
		results[i] = make(chan []Finding, 1)
		queue <- i
	}
	close(queue)
	var workers sync.WaitGroup
	for range atOnce {
		workers.Go(func() {
			for i := range queue {
				results[i] <- trials[i].on(&bench{
					scratch: home, shell: shells[0], patience: d.Patience, ctx: ctx, folder: filepath.Join(home.dir, strconv.Itoa(i)), own: newMark(),
				})
			}
		})
	}
	for i, each := range trials {
		d.Busy(fmt.Sprintf("Trying %d of %d: %s", i+1, len(trials), each.check))
		for _, finding := range <-results[i] {
			d.add(finding)
		}
	}
	workers.Wait()
	d.Busy("Removing the scratch home")
	if err := home.close(); err != nil {
		d.add(Finding{say("Scratch home"), Note, say("it could not be removed: %v", explain(err)),
			say("Delete %v.", private(home.dir, say("multichat-doctor-* in the temporary folder")))})
	}
}

func (t trial) on(b *bench) []Finding {
	if b.check = t.check; b.ctx.Err() != nil {
		return nil
	}
	if err := os.Mkdir(b.folder, 0o700); err != nil {
		return []Finding{{t.check, Failed, say("not tried: %v", explain(err)), say("To try it, " + mendTemp + ".")}}
	}
	defer b.clear()
	t.run(b)
	return b.findings
}
