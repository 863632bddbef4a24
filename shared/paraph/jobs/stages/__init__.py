"""What a worker does at each stage of each kind of job: read what the last left, call the library, hand on."""
