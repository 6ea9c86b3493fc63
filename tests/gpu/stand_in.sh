#!/bin/sh
# For the tests of gpu-check: plays the program whose name it is run by, with made-up figures. FAULTS lists what
# goes wrong: crash, unusable, wrong, slow, race, blind (no change shows), biased (the head is slower) or bare.
has() {
  case " ${FAULTS:-} " in *" $1 "*) return 0 ;; esac
  return 1
}

# Reads "NAME MICROSECONDS MEBIBYTES IS_CORRECT" lines. Times wobble by 0.1%, in a fixed order for each side.
print_rows() {
  if has unusable; then
    echo '{"context": {"num_cpus": 1}, "benchmarks": [{"name": "cuda/fill/manual_time", "run_type": "iteration",
      "skipped": true, "skip_message": "the driver is too old", "real_time": 0, "time_unit": "ns"}]}'
    return
  fi
  counter=$ROOT/count-${BENCHGATE_SIDE:-} scale=1
  echo >>"$counter"
  if has biased && [ "$BENCHGATE_SIDE" = head ]; then scale=1.1; fi
  awk -v turn="$(wc -l <"$counter")" -v scale=$scale '
    BEGIN { printf "{\"context\": {\"num_cpus\": 1}, \"benchmarks\": [" }
    {
      time = $2 * 1000 * scale * (1 + (turn * 2 % 5 - 2) / 2000)
      printf "%s{\"name\": \"cuda/%s/manual_time\", \"run_type\": \"iteration\", \"iterations\": 10, ", comma, $1
      if ($3) printf "\"bytes_per_second\": %.0f, ", $3 * 1048576e9 / time
      printf "\"is_correct\": %s, \"real_time\": %f, \"cpu_time\": 900, \"time_unit\": \"ns\"}", $4, time
      comma = ", "
    }
    END { print "]}" }'
}

play_kernels() {
  small=6.98 large=193.6 is_correct=true
  if has slow; then small=7.30 large=202.5; fi
  if has wrong; then is_correct=false; fi
  print_rows <<ROWS
copy/256MiB 181.2 512 true
fill/float32/10 3.23 0.00004 true
fill/float32/1000 3.32 0.004 true
fill/int8/256MiB 84.2 256 $is_correct
fill/float16/256MiB 84.2 256 true
fill/float32/256MiB 84.2 256 true
fill/float64/256MiB 84.2 256 true
transpose/1024x1024 $small 8 true
transpose/8192x8192 $large 512 true
select/contiguous/65536x1024 187.4 512 true
ROWS
}

play_sanitizer() {
  echo '========= COMPUTE-SANITIZER'
  if has bare; then
    echo '========= Error: Device not supported. Please refer to the "Supported Devices" section' && exit 1
  elif [ "$2" != racecheck ]; then
    echo '========= ERROR SUMMARY: 0 errors'
  elif has race; then
    echo '========= Error: Race reported between Write access and Read access'
    echo '========= RACECHECK SUMMARY: 1 hazard displayed (1 error, 0 warnings)' && exit 1
  else
    echo '========= RACECHECK SUMMARY: 0 hazards displayed (0 errors, 0 warnings)'
  fi
}

# The new kernel's name has the form of PyTorch's, where what tells kernels apart comes late.
play_python() {
  if [ "$1" = -c ]; then
    if has bare; then echo absent; else echo found; fi
  elif grep -q '^HANDLES_MISSING = True' forest.py && ! has blind; then
    "$FAKE_CUDA" kernel gather 560 9000 kernel "void at::native::elementwise_kernel<128, 2, \
at::native::gpu_kernel_impl_nocast<at::native::(anonymous namespace)::where_kernel_impl(at::TensorIterator&)\
::{lambda()#1}::operator()() const::{lambda(bool, bool, bool)#1}>(at::TensorIteratorBase&)>(int)" 80 9000
  else
    "$FAKE_CUDA" kernel gather 560 9000
  fi
}

if has crash; then
  echo 'the GPU fell off the bus' >&2
  exit 3
fi
case ${0##*/} in
kernels) play_kernels ;;
sized_fill) if has blind; then echo fill 1000 0 true; else echo fill "$1" 0 true; fi | print_rows ;;
compute-sanitizer) play_sanitizer "$@" ;;
python3) play_python "$@" ;;
esac
