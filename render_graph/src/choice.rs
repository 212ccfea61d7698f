//! Which devices there are, and the order in which they are tried.

use std::sync::Arc;

use vulkano::device::QueueFlags;
use vulkano::device::physical::{PhysicalDevice, PhysicalDeviceType};
use vulkano::instance::Instance;
use vulkano::swapchain::Surface;

use crate::needs::Offer;
use crate::{GraphError, Result};

/// Which GPU to draw with. If that one can't be used, the others are tried: a discrete GPU before an integrated one, and
/// a software driver last.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct GpuChoice {
    /// The one to try first: its number in that order, from 1, or a part of its name in any letter case.
    pub preferred: Option<String>,
    /// The whole names of those not to try, as after they have failed.
    pub avoided: Vec<String>,
}

/// A device, and whether it will do.
#[doc(hidden)]
#[derive(Clone, Debug)]
pub struct Candidate {
    pub device: Arc<PhysicalDevice>,
    /// Each fits after the word "lacks". If there are any, it can't be used.
    pub lacks: Vec<String>,
    pub does_without: Vec<String>,
    pub(crate) queue_family: Option<u32>,
}

impl Candidate {
    /// Every device, the best kind first.
    pub(crate) fn list(instance: &Arc<Instance>, surface: Option<&Surface>) -> Result<Vec<Self>> {
        let devices = instance.enumerate_physical_devices().map_err(|error| GraphError::NoDriver(error.to_string()))?;
        let mut candidates = Vec::from_iter(devices.map(|device| Self::new(device, surface)));
        if candidates.is_empty() {
            return Err(GraphError::NoDriver("the loader lists no device".into()));
        }
        candidates.sort_by_key(|candidate| match candidate.device.properties().device_type {
            PhysicalDeviceType::DiscreteGpu => 0,
            PhysicalDeviceType::IntegratedGpu => 1,
            PhysicalDeviceType::Cpu => 3,
            _ => 2,
        });
        Ok(candidates)
    }

    fn new(device: Arc<PhysicalDevice>, surface: Option<&Surface>) -> Self {
        let offer = Offer::of(&device);
        let queue_family = queue_family(&device, surface);
        let mut lacks = offer.lacks();
        if queue_family.is_none() {
            let work = if surface.is_some() { "to this display" } else { "and compute" };
            lacks.push(format!("a queue that can draw {work}"));
        }
        Self { device, lacks, does_without: offer.does_without(), queue_family }
    }

    pub fn name(&self) -> &str {
        &self.device.properties().device_name
    }
}

fn queue_family(device: &PhysicalDevice, surface: Option<&Surface>) -> Option<u32> {
    let presents = |family, surface| {
        device.supported_extensions().khr_swapchain && device.surface_support(family, surface).unwrap_or(false)
    };
    let suitable = (0..).zip(device.queue_family_properties()).find(|(index, family)| {
        family.queue_flags.contains(QueueFlags::GRAPHICS | QueueFlags::COMPUTE)
            && surface.is_none_or(|surface| presents(*index, surface))
    });
    suitable.map(|(index, _)| index)
}

impl GpuChoice {
    /// Tries the devices of these names in turn. Returns the first that opens, and why each before it was passed over.
    pub(crate) fn open_first<T>(
        &self,
        names: &[&str],
        mut open: impl FnMut(usize) -> Result<T, String>,
    ) -> Result<(T, Vec<String>)> {
        let mut order = Vec::from_iter(0..names.len());
        let mut refusals = Vec::new();
        if let Some(wanted) = self.preferred.as_deref().map(str::trim).filter(|wanted| !wanted.is_empty()) {
            match find(wanted, names) {
                Some(index) => order[..=index].rotate_right(1),
                None => refusals.push(format!("there is no GPU \"{wanted}\"")),
            }
        }
        for index in order {
            let name = names[index];
            let is_avoided = self.avoided.iter().any(|avoided| avoided == name);
            match if is_avoided { Err("has failed".to_owned()) } else { open(index) } {
                Ok(opened) => return Ok((opened, refusals)),
                Err(reason) => refusals.push(format!("{name} {reason}")),
            }
        }
        Err(GraphError::NoDevice(refusals.join("; ")))
    }
}

fn find(wanted: &str, names: &[&str]) -> Option<usize> {
    // A larger number is part of a name, such as 4070.
    if let Some(number) = wanted.parse().ok().filter(|&number: &usize| number < 100) {
        return (1..=names.len()).position(|listed| listed == number);
    }
    let has_part = |name: &&str| name.to_lowercase().contains(&wanted.to_lowercase());
    // One GPU's whole name may be part of another's.
    names.iter().position(|name| *name == wanted).or_else(|| names.iter().position(has_part))
}

#[cfg(test)]
mod tests {
    use super::*;

    const NAMES: [&str; 4] = ["RTX 4070 Ti", "RTX 4070", "Iris", "llvmpipe"];

    fn choose(preferred: &str, avoided: &[&str], broken: &[usize]) -> Result<(usize, Vec<String>)> {
        let avoided = avoided.iter().map(|&name| name.to_owned()).collect();
        let choice = GpuChoice { preferred: Some(preferred.to_owned()), avoided };
        choice.open_first(&NAMES, |index| if broken.contains(&index) { Err("is broken".into()) } else { Ok(index) })
    }

    #[test]
    fn a_gpu_is_named_by_its_number_its_name_or_a_part_of_that() {
        for (wanted, index) in [("", 0), ("3", 2), ("4070", 0), ("RTX 4070", 1), (" LLVM", 3)] {
            assert_eq!(choose(wanted, &[], &[]).unwrap(), (index, Vec::new()), "{wanted}");
        }
        for absent in ["Radeon", "0", "7"] {
            assert_eq!(choose(absent, &[], &[]).unwrap(), (0, vec![format!("there is no GPU \"{absent}\"")]));
        }
    }

    #[test]
    fn after_one_that_fails_the_best_of_the_rest_is_tried() {
        let (index, refusals) = choose("iris", &["RTX 4070 Ti"], &[2]).unwrap();
        assert_eq!((index, refusals.join("; ").as_str()), (1, "Iris is broken; RTX 4070 Ti has failed"));
        let failure = choose("", &[], &[0, 1, 2, 3]).unwrap_err().to_string();
        assert!(NAMES.iter().all(|name| failure.contains(&format!("{name} is broken"))), "{failure}");
    }
}
