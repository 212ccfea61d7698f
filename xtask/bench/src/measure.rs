//! Timing, and the one-line JSON that figures are printed as.

use std::time::Instant;

use crate::Result;

/// Prints the figures of one suite.
pub struct Report {
    pub suite: &'static str,
    pub entities: usize,
}

impl Report {
    pub fn figure(&self, case: &str, value: f64, unit: &str) {
        let Self { suite, entities } = self;
        println!(r#"{{"case":"{suite}/{case}","entities":{entities},"value":{value:.6},"unit":"{unit}"}}"#);
    }

    /// Times `work` once.
    pub fn once<T>(&self, case: &str, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let (result, time) = timed(work)?;
        self.figure(case, time, "ms");
        Ok(result)
    }

    /// Reports the median time of `work`, which is given the number of its run.
    pub fn repeated(&self, case: &str, runs: usize, mut work: impl FnMut(usize) -> Result) -> Result {
        self.figure(case, median(runs, |run| Ok(timed(|| work(run))?.1))?, "ms");
        Ok(())
    }

    /// Reports the most memory that the process has had resident.
    pub fn peak_memory(&self) {
        self.process_status("peak_memory", "VmHWM:");
    }

    /// Reports the memory that the process has resident now.
    pub fn memory(&self, case: &str) {
        self.process_status(case, "VmRSS:");
    }

    /// Only Linux says.
    fn process_status(&self, case: &str, label: &str) {
        let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
        let field = status.lines().find_map(|line| line.strip_prefix(label)?.split_whitespace().next());
        if let Some(kibibytes) = field.and_then(|text| text.parse::<f64>().ok()) {
            self.figure(case, kibibytes / 1024.0, "MiB");
        }
    }
}

/// What `work` gives, and how many milliseconds it took.
pub fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<(T, f64)> {
    let start = Instant::now();
    Ok((work()?, start.elapsed().as_secs_f64() * 1e3))
}

/// The median of `runs` samples, after a fifth as many to warm up.
pub fn median(runs: usize, sample: impl FnMut(usize) -> Result<f64>) -> Result<f64> {
    Ok(middle_of((0..runs + runs / 5).map(sample).collect::<Result<Vec<_>>>()?.split_off(runs / 5)))
}

pub fn middle_of(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}
