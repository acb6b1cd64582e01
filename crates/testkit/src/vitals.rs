//! What Linux tells of a running process.

use std::fs;

#[derive(Clone, Copy, Debug)]
pub struct Vitals {
    pub resident_megabytes: f64,
    pub peak_megabytes: f64,
    pub threads: usize,
    pub descriptors: usize,
}

impl Vitals {
    pub fn of(process: u32) -> Self {
        let status = fs::read_to_string(format!("/proc/{process}/status")).unwrap();
        let number = |field: &str| -> usize {
            let line = status.lines().find_map(|line| line.strip_prefix(field));
            let word = line.and_then(|it| it.split_whitespace().next());
            word.expect("the process has ended").parse().unwrap()
        };
        let megabytes = |field| number(field) as f64 * 1024.0 / 1e6;
        Self {
            resident_megabytes: megabytes("VmRSS:"),
            peak_megabytes: megabytes("VmHWM:"),
            threads: number("Threads:"),
            descriptors: fs::read_dir(format!("/proc/{process}/fd")).unwrap().count(),
        }
    }
}
