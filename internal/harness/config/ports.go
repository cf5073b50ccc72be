package config

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net"
)

// A vendor's port stands empty until its service is up, and again at each restart; so does the API's while it refuses connections.
// Linux, macOS and
// Windows give ports from 32768 up to outgoing connections and to whoever asks for any, so these lie below.
const (
	firstPort = 20000
	portCount = 10000
)

// PickPorts finds free loopback ports, which no other run will pick while c is in use.
func (c *Config) PickPorts() error { return c.pick(&c.Port, &c.ClientPort, &c.APIPort) }

func (c *Config) pick(ports ...*int) error {
	for _, port := range ports {
		for tries := 1; ; tries++ {
			*port = firstPort + rand.IntN(portCount)
			held, err := claim(*port)
			if err == nil {
				c.claims = append(c.claims, held)
				break
			}
			if tries == 100 {
				return fmt.Errorf("cannot find a free port: %w", err)
			}
		}
	}
	return nil
}

// claim checks that a TCP port is free, and holds the UDP port of the same number. That tells other
// runs on the machine to keep off, leaves the vendor free to listen, and ends with this process.
func claim(port int) (io.Closer, error) {
	address := fmt.Sprint("127.0.0.1:", port)
	held, err := net.ListenPacket("udp", address)
	if err != nil {
		return nil, err
	}
	l, err := net.Listen("tcp", address)
	if err != nil {
		held.Close()
		return nil, err
	}
	return held, l.Close()
}
