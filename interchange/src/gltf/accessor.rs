//! Typed arrays. An [`Accessor`] reads elements straight from its buffer, whatever their type and stride; only
//! sparse and compressed ones own their bytes.

use std::borrow::Cow;

use super::buffers::{GltfBuffers, slice};
use super::codes::TYPES;
use super::schema::{self, gl};
use crate::error::{At, Read, refuse, require_finite};
use crate::input::Int;

pub struct Accessor<'a> {
    bytes: Cow<'a, [u8]>,
    stride: usize,
    component: usize,
    normalized: bool,
    /// Numbers in each element.
    pub width: usize,
    pub count: usize,
}

fn size_of(component: usize) -> Read<usize> {
    match component {
        gl::BYTE | gl::UNSIGNED_BYTE => Ok(1),
        gl::SHORT | gl::UNSIGNED_SHORT => Ok(2),
        gl::UNSIGNED_INT | gl::FLOAT => Ok(4),
        _ => refuse!("{component} is not a component type"),
    }
}

impl GltfBuffers<'_> {
    /// The accessor at `index`, whose elements must have one of these widths.
    pub fn accessor(&self, index: Int, widths: &[usize]) -> Read<Accessor<'_>> {
        let described = self.document.accessors.item("accessors", index)?;
        self.open(described, widths).at_index("accessors", index.get())
    }

    fn open(&self, described: &schema::Accessor, widths: &[usize]) -> Read<Accessor<'_>> {
        let Some(width) = TYPES.meaning(described.r#type.as_str()).filter(|width| widths.contains(width)) else {
            refuse!("its type is {:.20}, where {} is needed", described.r#type, TYPES.code(widths[0]));
        };
        let (component, count) = (described.component_type.get(), described.count.get());
        let element = size_of(component)? * width;
        let (mut bytes, mut stride) = match described.buffer_view {
            Some(view) => {
                let (bytes, stride) = self.view(view)?;
                let stride = stride.unwrap_or(element);
                if stride < element {
                    refuse!("its elements have {element} bytes, more than their view's stride of {stride}");
                }
                let length = count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(element));
                (Cow::Borrowed(slice(bytes, described.byte_offset.get(), length)?), stride)
            }
            // All zeros: one element, read again and again.
            None => (Cow::Owned(vec![0; element]), 0),
        };
        if let Some(sparse) = &described.sparse {
            self.budget.spend(count, element)?;
            let mut dense: Vec<u8> =
                (0..count).flat_map(|index| &bytes[index * stride..][..element]).copied().collect();
            self.patch(&mut dense, element, sparse).at("sparse")?;
            bytes = Cow::Owned(dense);
            stride = element;
        }
        Ok(Accessor { bytes, stride, component, normalized: described.normalized == Some(true), width, count })
    }

    fn patch(&self, dense: &mut [u8], element: usize, sparse: &schema::Sparse) -> Read<()> {
        let (count, component) = (sparse.count.get(), sparse.indices.component_type.get());
        let packed = |data: &schema::SparseData, size: usize| {
            slice(self.view(data.buffer_view)?.0, data.byte_offset.get(), count.saturating_mul(size))
        };
        let stride = size_of(component)?;
        let bytes = packed(&sparse.indices, stride)?.into();
        let indices = Accessor { bytes, stride, component, normalized: false, width: 1, count };
        self.budget.spend(count, 4)?;
        for (index, value) in indices.indices()?.into_iter().zip(packed(&sparse.values, element)?.chunks(element)) {
            match dense.chunks_mut(element).nth(index as usize) {
                Some(target) => target.copy_from_slice(value),
                None => refuse!("index {index} is past the accessor's last element"),
            }
        }
        Ok(())
    }

    /// Every number of an accessor, end to end.
    pub fn numbers(&self, index: Int, width: usize) -> Read<Vec<f32>> {
        let accessor = self.accessor(index, &[width])?;
        let read = || {
            self.budget.spend(accessor.count, width * 4)?;
            let elements = (0..accessor.count).map(|element| accessor.get::<16>(element, 0.0));
            let numbers: Vec<_> = elements.flat_map(|element| element.into_iter().take(width)).collect();
            require_finite("it", &numbers).map(|()| numbers)
        };
        read().at_index("accessors", index.get())
    }
}

/// What a normalised integer of this type is divided by.
pub fn full_scale(component: usize) -> f32 {
    match component {
        gl::BYTE => i8::MAX.into(),
        gl::UNSIGNED_BYTE => u8::MAX.into(),
        gl::SHORT => i16::MAX.into(),
        gl::UNSIGNED_SHORT => u16::MAX.into(),
        _ => 1.0,
    }
}

impl Accessor<'_> {
    pub fn from_numbers(numbers: &[f32], width: usize) -> Self {
        let bytes = numbers.iter().flat_map(|number| number.to_le_bytes()).collect();
        Self { bytes, stride: width * 4, component: gl::FLOAT, normalized: false, width, count: numbers.len() / width }
    }

    /// Reads integers as fractions, for the attributes that can be nothing else even if the exporter forgot to say so.
    pub fn normalized(self) -> Self {
        Self { normalized: true, ..self }
    }

    /// An element, filled up to `N` numbers with `padding`.
    pub fn get<const N: usize>(&self, index: usize, padding: f32) -> [f32; N] {
        let bytes = &self.bytes[index * self.stride..];
        let mut element = [padding; N];
        for (at, number) in element.iter_mut().enumerate().take(self.width) {
            *number = match self.component {
                gl::FLOAT => f32::from_le_bytes(bytes.as_chunks().0[at]),
                gl::BYTE => bytes[at].cast_signed().into(),
                gl::SHORT => i16::from_le_bytes(bytes.as_chunks().0[at]).into(),
                _ => self.unsigned(bytes, at) as f32,
            };
            if self.normalized && self.component != gl::FLOAT {
                *number = (*number / full_scale(self.component)).max(-1.0);
            }
        }
        element
    }

    fn unsigned(&self, element: &[u8], at: usize) -> u32 {
        match self.component {
            gl::UNSIGNED_BYTE => element[at].into(),
            gl::UNSIGNED_SHORT => u16::from_le_bytes(element.as_chunks().0[at]).into(),
            _ => u32::from_le_bytes(element.as_chunks().0[at]),
        }
    }

    pub fn indices(&self) -> Read<Vec<u32>> {
        if ![gl::UNSIGNED_BYTE, gl::UNSIGNED_SHORT, gl::UNSIGNED_INT].contains(&self.component) {
            refuse!("indices must be unsigned integers, not of component type {}", self.component);
        }
        Ok((0..self.count).map(|index| self.unsigned(&self.bytes[index * self.stride..], 0)).collect())
    }
}
