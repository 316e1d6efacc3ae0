// Command go creates facturas through the Go SDK and prints the seconds that it took.
package main

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	unavez "github.com/unavez/unavez/sdk/go"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	if len(os.Args) != 4 {
		log.Fatal("usage: N CONCURRENCY BODYFILE")
	}
	count, concurrency := must(strconv.ParseInt(os.Args[1], 10, 64)), must(strconv.Atoi(os.Args[2]))
	var body unavez.M
	if err := json.Unmarshal(must(os.ReadFile(os.Args[3])), &body); err != nil {
		log.Fatal(err)
	}
	client := must(unavez.New(""))
	var taken atomic.Int64
	var workers sync.WaitGroup
	start := time.Now()
	for range concurrency {
		workers.Add(1)
		go func() {
			defer workers.Done()
			for taken.Add(1) <= count {
				must(client.Facturas.Crear(context.Background(), body, unavez.WithIdempotencyKey(rand.Text())))
			}
		}()
	}
	workers.Wait()
	fmt.Printf("%.4f\n", time.Since(start).Seconds())
}
