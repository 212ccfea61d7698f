//! The ordered forest, as doubly linked sibling lists in one slot-indexed array.
//!
//! Each entity also has a key that rises along its list, so that two siblings compare in constant time. Keys start far
//! apart; when a gap is used up, the neighbourhood is spread out again, over a window that doubles until it is sparse.

/// No slot. As a parent it stands for the list of roots.
pub(super) const NONE: u32 = u32::MAX;
const KEY_SPACING: u64 = 1 << 32;

#[derive(Clone, Copy)]
pub(super) struct Links {
    pub parent: u32,
    pub previous: u32,
    pub next: u32,
    pub first_child: u32,
    pub last_child: u32,
}

impl Default for Links {
    fn default() -> Self {
        Self { parent: NONE, previous: NONE, next: NONE, first_child: NONE, last_child: NONE }
    }
}

#[derive(Clone, Default)]
pub(super) struct Forest {
    links: Vec<Links>,
    keys: Vec<u64>,
    /// The parent of the roots.
    top: Links,
}

impl Forest {
    #[inline]
    pub fn links(&self, slot: u32) -> &Links {
        self.links.get(slot as usize).unwrap_or(&self.top)
    }

    fn links_mut(&mut self, slot: u32) -> &mut Links {
        self.links.get_mut(slot as usize).unwrap_or(&mut self.top)
    }

    #[inline]
    pub fn key(&self, slot: u32) -> u64 {
        self.keys[slot as usize]
    }

    pub fn make_room(&mut self, slots: u32) {
        super::make_room(&mut self.links, slots);
        super::make_room(&mut self.keys, slots);
    }

    /// Makes `slot` a lone node, to be linked next.
    #[inline]
    pub fn reset(&mut self, slot: u32) {
        super::put(&mut self.links, slot, Links::default());
        super::put(&mut self.keys, slot, 0);
    }

    /// Puts an unlinked `slot` among the children of `parent`, before `next` or else last.
    pub fn link(&mut self, slot: u32, parent: u32, next: u32) {
        let previous = if next == NONE { self.links(parent).last_child } else { self.links(next).previous };
        let links = self.links_mut(slot);
        links.parent = parent;
        self.join(parent, previous, slot);
        self.join(parent, slot, next);
        self.assign_key(slot);
    }

    /// Takes `slot`, with its subtree, out of its sibling list.
    pub fn unlink(&mut self, slot: u32) {
        let Links { parent, previous, next, .. } = *self.links(slot);
        self.join(parent, previous, next);
    }

    /// Makes `left` and `right` neighbours; `NONE` is the end of the list.
    fn join(&mut self, parent: u32, left: u32, right: u32) {
        match left {
            NONE => self.links_mut(parent).first_child = right,
            _ => self.links_mut(left).next = right,
        }
        match right {
            NONE => self.links_mut(parent).last_child = left,
            _ => self.links_mut(right).previous = left,
        }
    }

    fn assign_key(&mut self, slot: u32) {
        let (mut first, mut last, mut count) = (slot, slot, 1);
        loop {
            let (before, after) = (self.links(first).previous, self.links(last).next);
            let low = if before == NONE { 0 } else { self.key(before) };
            let high = if after == NONE { u64::MAX } else { self.key(after) };
            let step = ((high - low) / (count + 1)).min(KEY_SPACING);
            // The wider the window, the more room it must have, which keeps respreading rare.
            if step >= count {
                let mut at = first;
                for rank in 1..=count {
                    self.keys[at as usize] = low + rank * step;
                    at = self.links(at).next;
                }
                return;
            }
            let reach = count;
            for _ in 0..reach {
                let (before, after) = (self.links(first).previous, self.links(last).next);
                if before != NONE {
                    (first, count) = (before, count + 1);
                }
                if after != NONE {
                    (last, count) = (after, count + 1);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_keep_rising_however_often_one_gap_is_split() {
        let anchors: [fn(u32) -> u32; 3] = [|_| 0, |slot| slot - 1, |slot| slot / 2];
        for anchor in anchors {
            let mut forest = Forest::default();
            for slot in 0..20_000 {
                forest.reset(slot);
                forest.link(slot, NONE, if slot == 0 { NONE } else { anchor(slot) });
            }
            let next = |&slot: &u32| Some(forest.links(slot).next).filter(|&next| next != NONE);
            let keys: Vec<_> =
                std::iter::successors(Some(forest.top.first_child), next).map(|s| forest.key(s)).collect();
            assert_eq!(keys.len(), 20_000);
            assert!(keys.is_sorted_by(|a, b| a < b));
        }
    }
}
