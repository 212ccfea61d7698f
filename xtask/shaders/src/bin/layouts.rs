//! Compares each Rust GPU record with its GLSL twin. The pairs come from the source that `compile` has just written.

#![allow(unused, reason = "the records and shaders are included whole, and only measured")]

use std::process::ExitCode;

#[derive(Default)]
struct Report {
    records: usize,
    faults: Vec<String>,
}

impl Report {
    fn expect(&mut self, what: &str, rust: usize, glsl: usize) {
        if rust != glsl {
            self.faults.push(format!("{what} is {rust} in Rust and {glsl} in GLSL"));
        }
    }

    /// An array's elements must be a stride apart. A lone block may be padded to 16 bytes.
    fn expect_size(&mut self, name: &str, rust: usize, glsl: usize, stride: Option<usize>) {
        self.records += 1;
        self.expect(
            &format!("the size of {name}"),
            rust,
            stride.unwrap_or(rust.clamp(glsl, glsl.next_multiple_of(16))),
        );
    }
}

macro_rules! compare {
    ($report:ident, $rust:ident, $glsl:ty, $stride:expr, [$($member:ident),*]) => {
        $report.expect_size(stringify!($rust), size_of::<$rust>(), size_of::<$glsl>(), $stride);
        $($report.expect(
            &concat!("the offset of ", stringify!($rust), ".", stringify!($member)).replace("r#", ""),
            std::mem::offset_of!($rust, $member),
            std::mem::offset_of!($glsl, $member),
        );)*
    };
}

include!(env!("MAQUETTE_LAYOUT_CHECKS"));

fn main() -> ExitCode {
    let mut report = Report::default();
    check_all(&mut report);
    for fault in &report.faults {
        eprintln!("{fault}");
    }
    println!("{} record layouts compared, {} faults", report.records, report.faults.len());
    if report.faults.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
