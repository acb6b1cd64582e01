//! A `towpath serve` or `towpath controller` that is being measured.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::Duration;

use crate::Vitals;

/// The unit of the times in `/proc`, on every Linux.
const TICKS_PER_SECOND: f64 = 100.0;

/// Dropping it kills it.
pub struct Daemon(Child);

/// What a server says when it starts.
pub struct Greeting {
    pub url: String,
    /// Only the first time.
    pub token: Option<String>,
}

impl Daemon {
    /// `towpath` has its subcommand. It may reach loopback, and logs to the file `log` in `folder`.
    pub fn start(towpath: &mut Command, folder: &Path) -> Self {
        (towpath.args(["--listen", "127.0.0.1:0", "--allow", "loopback"]))
            .stdout(Stdio::piped())
            .stderr(File::create(folder.join("log")).unwrap());
        Self(towpath.spawn().unwrap())
    }

    /// None if it has ended instead.
    pub fn greeting(&mut self) -> Option<Greeting> {
        let mut token = None;
        for line in BufReader::new(self.0.stdout.as_mut()?).lines() {
            let line = line.ok()?;
            if let Some((_, first)) = line.split_once("only this once: ") {
                token = Some(first.to_owned());
            } else if let Some(url) = line.strip_prefix("Serving on ") {
                let url = url.to_owned();
                return Some(Greeting { url, token });
            }
        }
        None
    }

    pub fn vitals(&self) -> Vitals {
        Vitals::of(self.0.id())
    }

    /// Returns once it has used less than `most_seconds` of a processor in five.
    pub fn settle(&self, most_seconds: f64) {
        while self.rest(Duration::from_secs(5)) / 100.0 * 5.0 >= most_seconds {}
    }

    /// Leaves it alone for `time`. Returns the part of a core that it has used, in percent.
    pub fn rest(&self, time: Duration) -> f64 {
        let before = self.processor_seconds();
        thread::sleep(time);
        100.0 * (self.processor_seconds() - before) / time.as_secs_f64()
    }

    /// With that of the programs that it has run.
    fn processor_seconds(&self) -> f64 {
        let stat = fs::read_to_string(format!("/proc/{}/stat", self.0.id())).unwrap();
        let (_, fields) = stat.rsplit_once(") ").unwrap();
        let ticks = fields.split(' ').skip(11).take(4);
        ticks.map(|it| it.parse::<f64>().unwrap()).sum::<f64>() / TICKS_PER_SECOND
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}
