//! `EXT_meshopt_compression`: a buffer view that is unpacked, then filtered.

use meshoptimizer_rs::codec::{BufferView, Filter, Mode};
use meshoptimizer_rs::{Limits, Workspace};

use super::schema::Meshopt;
use crate::error::{At, Flaw, Read, refuse};
use crate::limits::DecodeBudget;
use crate::picture::contain;

pub fn decode(view: &Meshopt, packed: &[u8], budget: &DecodeBudget) -> Read<Vec<u8>> {
    let (count, stride) = (view.count.get(), view.byte_stride.get());
    let (mode, filter) = (view.mode.as_str(), view.filter.as_deref().unwrap_or("NONE"));
    let layout = || BufferView::new(Mode::parse(mode)?, Filter::parse(filter)?, count, stride);
    let decode = || {
        budget.spend(count, stride.max(4))?;
        let Ok(layout) = layout() else {
            refuse!("mode {mode:.20} with filter {filter:.20} can't hold {count} elements of {stride} bytes");
        };
        // The budget is the limit.
        let limits = Limits { max_bytes: usize::MAX, max_work: u64::MAX };
        let damaged = |error| format!("the data is damaged ({error:?})");
        contain(|| layout.decode(packed, &mut Workspace::new(limits)).map_err(damaged)).map_err(Flaw::new)
    };
    decode().at("EXT_meshopt_compression")
}
