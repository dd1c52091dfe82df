//! Times `cardlaw simulate`, and counts its instructions and its memory.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

pub const RUNS: usize = 3;

/// In seconds.
pub fn fastest<T>(runs: usize, mut work: impl FnMut() -> T) -> f64 {
    let time = |_| {
        let started = Instant::now();
        work();
        started.elapsed().as_secs_f64()
    };
    (0..runs).map(time).fold(f64::MAX, f64::min)
}

/// One of the sizes that Linux tells of a process, in kilobytes.
pub fn memory_of(process: u32, field: &str) -> Option<u64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    status.lines().find_map(|line| line.strip_prefix(field)?.split_whitespace().next()?.parse().ok())
}

/// The seconds that a process has spent on a processor, as Linux tells them. Other work on the machine changes these
/// far less than it does the clock's.
#[derive(Default)]
pub struct Cpu {
    pub own: f64,
    /// Those of the children that have ended.
    pub children: f64,
}

impl Cpu {
    pub fn of(process: u32) -> Cpu {
        const TICKS_A_SECOND: f64 = 100.0;
        let stat = std::fs::read_to_string(format!("/proc/{process}/stat")).unwrap_or_default();
        let fields = stat.rsplit(')').next().unwrap_or_default().split_whitespace().skip(11).take(4);
        match fields.filter_map(|ticks| ticks.parse::<f64>().ok()).collect::<Vec<_>>()[..] {
            [user, system, children_user, children_system] => Cpu {
                own: (user + system) / TICKS_A_SECOND,
                children: (children_user + children_system) / TICKS_A_SECOND,
            },
            _ => Cpu::default(),
        }
    }
}

/// A build of the command.
pub struct Build(PathBuf);

impl Build {
    pub fn this() -> Build {
        Build(env!("CARGO_BIN_EXE_cardlaw").into())
    }

    pub fn against() -> Option<Build> {
        std::env::var_os("AGAINST").map(|path| Build(path.into()))
    }

    /// The command, with no arguments yet.
    pub fn bare(&self) -> Command {
        Command::new(&self.0)
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = self.bare();
        command.args(["simulate", "--json", "--seed", "1"]).args(arguments.split(' '));
        command
    }

    /// The seconds that one run took, and its decisions.
    pub fn run(&self, arguments: &str) -> (f64, f64) {
        let mut output = Vec::new();
        let seconds = fastest(1, || output = self.command(arguments).output().expect("cardlaw runs").stdout);
        (seconds, decisions(&output))
    }

    /// The same for the best of a few runs.
    pub fn best_run(&self, arguments: &str) -> (f64, f64) {
        (0..RUNS).map(|_| self.run(arguments)).min_by(|a, b| a.0.total_cmp(&b.0)).expect("there is a run")
    }

    /// The instructions of one run, and its decisions.
    pub fn count(&self, arguments: &str) -> Option<(f64, f64)> {
        let (inner, counts) = (self.command(arguments), tempfile::NamedTempFile::new().ok()?);
        let mut valgrind = Command::new("valgrind");
        valgrind.args(["--tool=cachegrind", "--cache-sim=no"]);
        valgrind.arg(format!("--cachegrind-out-file={}", counts.path().display()));
        let output = valgrind.arg(inner.get_program()).args(inner.get_args()).output().ok()?;
        let counts = std::fs::read_to_string(counts.path()).ok()?;
        let total = counts.lines().find_map(|line| line.strip_prefix("summary:")?.trim().parse().ok())?;
        Some((total, decisions(&output.stdout)))
    }

    /// In megabytes, where Linux tells it.
    pub fn peak_memory(&self, arguments: &str) -> Option<u64> {
        let mut child = self.command(arguments).stdout(Stdio::null()).spawn().ok()?;
        let mut peak = None;
        while child.try_wait().ok()?.is_none() {
            peak = peak.max(memory_of(child.id(), "VmHWM:"));
            std::thread::sleep(Duration::from_millis(1));
        }
        peak.map(|kilobytes| kilobytes / 1_000)
    }
}

fn decisions(report: &[u8]) -> f64 {
    let report: Value = serde_json::from_slice(report).expect("simulate answers in JSON");
    report["decisions"].as_f64().unwrap_or_else(|| panic!("simulate failed: {report}"))
}
