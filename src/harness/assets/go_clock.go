
// What follows is appended to the testing package's benchmark.go. With BENCHGATE_CLOCK set, a benchmark's timer
// reads the CPU time of the process and of its children. Every other timer is left alone.

var benchgateCoverage, _ = benchgateSyscall.Getenv("BENCHGATE_CLOCK")
var benchgateStarted, benchgateCovered time.Duration
var benchgateProcs int

func benchgateCPU() time.Duration {
	const processCPUTime = 2
	var now benchgateSyscall.Timespec
	benchgateSyscall.RawSyscall(benchgateSyscall.SYS_CLOCK_GETTIME, processCPUTime, uintptr(benchgateUnsafe.Pointer(&now)), 0)
	var children benchgateSyscall.Rusage
	benchgateSyscall.RawSyscall(benchgateSyscall.SYS_GETRUSAGE, ^uintptr(0), uintptr(benchgateUnsafe.Pointer(&children)), 0)
	return time.Duration(now.Nano() + children.Utime.Nano() + children.Stime.Nano())
}

// With several threads on one core, the collector's work depends on how the kernel happens to switch between them.
func benchgateStart() {
	if benchgateCoverage != "" {
		if procs := runtime.GOMAXPROCS(1); procs != 1 {
			benchgateProcs = procs
		}
		benchgateStarted = benchgateCPU()
	}
}

func benchgateSince(wall time.Duration) time.Duration {
	if benchgateCoverage == "" {
		return wall
	}
	return benchgateCPU() - benchgateStarted
}

// Go runs a benchmark again whenever it falls short of its goal, and the side that does so runs alone. A brief
// calibration and one run keep the sides together. Returns the goal that is left for Go's own loop.
func benchgateRun(b *B, goal time.Duration) time.Duration {
	if benchgateCoverage == "" || b.duration >= goal {
		return goal
	}
	const mostIterations, mostGrowth = 1e9, 100
	for isLast := false; !isLast && !b.failed; {
		isLast = b.duration >= goal/20 || b.N >= mostIterations/mostGrowth
		growth := float64(goal) / float64(b.duration+1)
		if !isLast {
			growth = math.Min(growth/12, mostGrowth)
		}
		b.runN(int(math.Min(math.Ceil(growth*float64(b.N)), mostIterations)))
	}
	return 0
}

// Shows that the clock took effect, as the preloaded one does. It allocates, so it runs between benchmarks.
func benchgateCover() {
	runtime.GOMAXPROCS(benchgateProcs)
	benchgateProcs = 0
	file, err := benchgateSyscall.Open(benchgateCoverage, benchgateSyscall.O_RDWR, 0)
	if err != nil {
		return
	}
	var total time.Duration
	bytes := (*[8]byte)(benchgateUnsafe.Pointer(&total))[:]
	benchgateSyscall.Pread(file, bytes, 0)
	now := benchgateCPU()
	total += now - benchgateCovered
	benchgateCovered = now
	benchgateSyscall.Pwrite(file, bytes, 0)
	benchgateSyscall.Close(file)
}
