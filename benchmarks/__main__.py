from benchmarks.suite import main

main(prog_name="python -m benchmarks")
