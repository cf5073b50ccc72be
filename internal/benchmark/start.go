package main

import "time"

func (b *bench) start() error {
	var bare, mock []float64
	for range 15 {
		p, err := b.bare()
		if err != nil {
			return err
		}
		p.stop()
		q, err := b.xqmock()
		if err != nil {
			return err
		}
		q.stop()
		bare, mock = append(bare, p.startup.Seconds()*1000), append(mock, q.startup.Seconds()*1000)
	}
	b.report("Start to first answer, times the bare handler's", median(mock)/median(bare), atMost(4), "%.1f ms and %.1f ms", median(mock), median(bare))

	p, err := b.xqmock()
	if err != nil {
		return err
	}
	defer p.stop()
	time.Sleep(time.Second)
	idle, err := p.resident()
	if err == nil {
		b.report("Idle memory, MB", idle/1e6, atMost(25), "resident, a second after the first answer")
	}
	return err
}
