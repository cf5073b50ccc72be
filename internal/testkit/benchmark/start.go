package main

import "time"

func (b *bench) start() error {
	programs := []string{b.ours()}
	if b.baseline != "" {
		programs = append(programs, b.baseline)
	}
	var bare []float64
	startups := make([][]float64, len(programs))
	for range 15 {
		p, err := b.bare()
		if err != nil {
			return err
		}
		p.stop()
		bare = append(bare, p.startup.Seconds()*1000)
		for i, program := range programs {
			if p, err = b.serve(program); err != nil {
				return err
			}
			p.stop()
			startups[i] = append(startups[i], p.startup.Seconds()*1000)
		}
	}
	const times = "%.1f ms and %.1f ms"
	startup := median(startups[0])
	idle, err := b.idle(b.ours())
	if err != nil {
		return err
	}
	b.report("Start to first answer, times the bare handler's", startup/median(bare), atMost(4), times, startup, median(bare))
	b.report("Idle memory, MB", idle, atMost(25), "resident, a second after the first answer")
	if b.baseline == "" {
		return nil
	}
	theirs, err := b.idle(b.baseline)
	if err == nil {
		b.report("Start to first answer, times the baseline's", startup/median(startups[1]), target{}, times, startup, median(startups[1]))
		b.report("Idle memory, times the baseline's", idle/theirs, target{}, "%.1f MB and %.1f MB", idle, theirs)
	}
	return err
}

func (b *bench) idle(program string) (megabytes float64, err error) {
	p, err := b.serve(program)
	if err != nil {
		return 0, err
	}
	defer p.stop()
	time.Sleep(time.Second)
	bytes, err := p.resident()
	return bytes / 1e6, err
}
