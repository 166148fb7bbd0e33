package host

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"multichat/engine/fault"
	"multichat/engine/session"
	"multichat/engine/state"
)

// A job has a log and a record in its session's folder, so how it went is known once its host has gone.

const jobRecord = "job-%d.json"

func jobLog(folder string, number int) string {
	return filepath.Join(folder, fmt.Sprintf("job-%d.log", number))
}

func (j Job) save() {
	if j.Number > 0 {
		_ = state.Publish(filepath.Join(filepath.Dir(j.Log), fmt.Sprintf(jobRecord, j.Number)), j) // a full disk must not cost the job
	}
}

// JobLog finds a job's log.
func JobLog(store *session.Store, id session.ID, number int) (string, error) {
	if path := jobLog(store.Folder(id), number); state.Exists(path) {
		return path, nil
	}
	return "", unknownJob(id, number)
}

// PastJob reads a job that no live host has.
func PastJob(store *session.Store, id session.ID, number int) (job Job, _ error) {
	if state.Read(filepath.Join(store.Folder(id), fmt.Sprintf(jobRecord, number)), &job) != nil {
		return job, unknownJob(id, number)
	}
	if job.Log = jobLog(store.Folder(id), number); !job.Over() { // its host was killed
		job.State = JobStopped
	}
	return job, nil
}

// WithPast adds the jobs of a session's earlier runs to those that its host has.
func WithPast(store *session.Store, id session.ID, live []Job) ([]Job, error) {
	jobs := append([]Job{}, live...)
	files, err := os.ReadDir(store.Folder(id))
	for _, file := range files {
		var number int
		if _, err := fmt.Sscanf(file.Name(), jobRecord, &number); err != nil || len(live) > 0 && number >= live[0].Number {
			continue
		}
		if job, err := PastJob(store, id, number); err == nil {
			jobs = append(jobs, job)
		}
	}
	slices.SortFunc(jobs, func(a, b Job) int { return a.Number - b.Number })
	return jobs, err
}

func unknownJob(id session.ID, number int) error {
	return fault.Invalid("JOB_UNKNOWN", "there is no job %d", number).Next("List them with multichat job list %s, or in a chat with :jobs.", id)
}
