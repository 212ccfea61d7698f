//! `EXT_meshopt_compression`: a buffer view that is unpacked, then filtered.

use bytemuck::{cast_slice, cast_slice_mut};
use meshopt_rs::index::{buffer::decode_index_buffer, sequence::decode_index_sequence};
use meshopt_rs::vertex::{buffer::decode_vertex_buffer, filter};

use super::schema::Meshopt;
use crate::error::{At, Flaw, Read, refuse};
use crate::limits::Budget;
use crate::picture::contain;

pub fn decode(view: &Meshopt, packed: &[u8], budget: &Budget) -> Read<Vec<u8>> {
    let (count, stride) = (view.count.get(), view.byte_stride.get());
    let decode = || {
        budget.spend(count, stride.max(4))?;
        match (view.mode.as_str(), stride) {
            ("ATTRIBUTES", 4..=256) if stride.is_multiple_of(4) => attributes(view, packed),
            ("TRIANGLES", 2 | 4) if count.is_multiple_of(3) => {
                indices(count, stride, |out| decode_index_buffer(out, packed))
            }
            ("INDICES", 2 | 4) => indices(count, stride, |out| decode_index_sequence(out, packed)),
            (mode, _) => refuse!("mode {mode:.20} can't hold {count} elements of {stride} bytes"),
        }
    };
    decode().at("EXT_meshopt_compression")
}

fn unpack<E: std::fmt::Debug>(decode: impl FnOnce() -> Result<(), E>) -> Read<()> {
    contain(|| decode().map_err(|error| format!("the data is damaged ({error:?})"))).map_err(Flaw::new)
}

fn indices<E: std::fmt::Debug>(
    count: usize,
    stride: usize,
    decode: impl FnOnce(&mut [u32]) -> Result<(), E>,
) -> Read<Vec<u8>> {
    let mut indices = vec![0; count];
    unpack(|| decode(&mut indices))?;
    Ok(indices.into_iter().flat_map(|index| index.to_le_bytes().into_iter().take(stride)).collect())
}

fn attributes(view: &Meshopt, packed: &[u8]) -> Read<Vec<u8>> {
    let stride = view.byte_stride.get();
    let mut words = vec![0u32; view.count.get() * stride / 4];
    // The decoder takes the stride from the type of its output.
    macro_rules! by_width {
        ($($width:literal)*) => {
            match stride / 4 {
                $($width => decode_vertex_buffer(words.as_chunks_mut::<$width>().0, packed),)*
                _ => unreachable!("the stride was checked"),
            }
        };
    }
    unpack(|| {
        by_width!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32
            33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63 64)
    })?;
    match (view.filter.as_deref().unwrap_or("NONE"), stride) {
        ("NONE", _) => {}
        ("OCTAHEDRAL", 4) => filter::decode_filter_oct_8(cast_slice_mut(&mut words)),
        ("OCTAHEDRAL", 8) => filter::decode_filter_oct_16(cast_slice_mut(&mut words)),
        ("QUATERNION", 8) => filter::decode_filter_quat(cast_slice_mut(&mut words)),
        ("EXPONENTIAL", _) => filter::decode_filter_exp(&mut words),
        (filter, _) => refuse!("filter {filter:.20} can't be used on elements of {stride} bytes"),
    }
    Ok(cast_slice(&words).to_vec())
}
