//! How much detail meshes and textures give up so that all of them fit in the GPU's memory.

use maquette_render_graph::Gpu;
use vulkano::memory::MemoryHeapFlags;

use super::detail;

/// Past this, a texture of 4096 is 16 across.
const MOST_STEPS: u32 = 8;

/// The bytes that all the wanted assets take at full detail.
#[derive(Clone, Copy, Debug)]
pub(super) struct MemoryDemand {
    pub meshes: u64,
    pub textures: u64,
}

/// How many of its finest levels each mesh and each texture goes without.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Reduction {
    pub meshes: u32,
    pub textures: u32,
}

impl MemoryDemand {
    fn reduced(self, by: Reduction) -> Self {
        let meshes = self.meshes / (detail::REDUCTION as u64).pow(by.meshes);
        Self { meshes, textures: self.textures >> (2 * by.textures) }
    }

    fn total(self) -> u64 {
        self.meshes + self.textures
    }
}

#[derive(Debug)]
pub(super) struct Budget {
    bytes: u64,
    reduction: Reduction,
}

impl Budget {
    pub fn new(bytes: u64) -> Self {
        Self { bytes, reduction: Reduction::default() }
    }

    /// Two thirds of the device's own memory. The rest is for a frame's images, and for other programs.
    pub fn of(gpu: &Gpu) -> Self {
        let heaps = &gpu.device().physical_device().memory_properties().memory_heaps;
        let own = heaps.iter().filter(|heap| heap.flags.intersects(MemoryHeapFlags::DEVICE_LOCAL));
        Self::new(own.map(|heap| heap.size / 3 * 2).max().expect("Vulkan promises such a heap"))
    }

    /// The reduction with which `demand` fits. Each change uploads everything again, so it stays while it will do.
    pub fn fit(&mut self, demand: MemoryDemand) -> Reduction {
        if demand.total() <= self.bytes / 4 * 3 {
            self.reduction = Reduction::default();
        }
        while let left = demand.reduced(self.reduction)
            && left.total() > self.bytes
        {
            let Reduction { meshes, textures } = &mut self.reduction;
            let larger = if left.meshes > left.textures { meshes } else { textures };
            if *larger == MOST_STEPS {
                break;
            }
            *larger += 1;
        }
        self.reduction
    }

    /// Takes in that the driver refused memory for `demand`, and says whether there is more detail to give up.
    pub fn shrink(&mut self, demand: MemoryDemand) -> bool {
        let before = self.reduction;
        self.bytes = self.bytes.min(demand.reduced(before).total() / 4 * 3);
        self.fit(demand) != before
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn steps(budget: &mut Budget, meshes: u64, textures: u64) -> (u32, u32) {
        let reduction = budget.fit(MemoryDemand { meshes, textures });
        (reduction.meshes, reduction.textures)
    }

    #[test]
    fn the_larger_kind_gives_up_detail_and_gets_it_back_only_with_room_to_spare() {
        let mut budget = Budget::new(1000);
        assert_eq!(steps(&mut budget, 200, 800), (0, 0));
        assert_eq!(steps(&mut budget, 200, 2000), (0, 1));
        assert_eq!(steps(&mut budget, 200, 790), (0, 1));
        assert_eq!(steps(&mut budget, 200, 500), (0, 0));
        assert_eq!(steps(&mut budget, 6000, 100), (2, 0));
    }

    #[test]
    fn each_refusal_by_the_driver_costs_more_detail_until_there_is_none_to_give() {
        let (mut budget, demand) = (Budget::new(u64::MAX), MemoryDemand { meshes: 1 << 28, textures: 1 << 31 });
        assert!(budget.shrink(demand));
        assert_eq!(budget.fit(demand), Reduction { meshes: 0, textures: 1 });
        let refusals = (0..100).take_while(|_| budget.shrink(demand)).count();
        assert!((5..=2 * MOST_STEPS as usize).contains(&refusals), "{refusals}");
    }
}
