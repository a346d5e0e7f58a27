//! Blocks keep their contents while others come and go, on any thread.

#[global_allocator]
static HEAP: xebec_heap::Heap = xebec_heap::Heap;

/// Resizes and replaces blocks at random. Each is filled with its own number.
fn churn(mut blocks: Vec<Vec<u8>>, seed: u64) -> Vec<Vec<u8>> {
    let mut random = fastrand::Rng::with_seed(seed);
    for _ in 0..5000 {
        let (index, bits) = (random.usize(..blocks.len()), random.u32(1..15));
        let (block, size) = (&mut blocks[index], random.usize(..1 << bits));
        assert!(block.iter().all(|&byte| byte == index as u8));
        if random.bool() {
            *block = vec![0; size];
            assert!(block.iter().all(|&byte| byte == 0));
            block.fill(index as u8);
        }
        block.resize(size, index as u8);
        block.shrink_to_fit();
    }
    blocks
}

#[test]
fn blocks_never_overlap() {
    let mut sets = [(); 3].map(|()| vec![Vec::new(); 256]);
    for round in 0..3 {
        sets = sets.map(|set| std::thread::spawn(move || churn(set, round))).map(|thread| thread.join().unwrap());
    }
}

#[test]
fn a_block_moves_between_all_homes() {
    let mut block = vec![7_u8; 100];
    for capacity in [5000, 300 << 20, 400 << 20, 3 << 20, 100] {
        block.reserve_exact(capacity - 100);
        block.shrink_to(capacity);
        assert_eq!((block.capacity(), &block[..]), (capacity, &[7; 100][..]));
    }
}

#[test]
fn a_small_block_can_be_widely_aligned() {
    #[repr(align(256))]
    struct Aligned(u8);
    let blocks: Vec<_> = (0..20).map(|number| (Box::new(number), Box::new(Aligned(number)))).collect();
    for (number, block) in &blocks {
        assert_eq!((std::ptr::from_ref::<Aligned>(block).addr() % 256, block.0), (0, **number));
    }
}
