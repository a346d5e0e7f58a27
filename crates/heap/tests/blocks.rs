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
fn very_large_blocks_that_were_freed_serve_again_without_overlap() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut blocks = vec![Vec::new(); 12];
    let samples = |block: &[u8]| (0..block.len()).step_by(1 << 20);
    for round in 0..300 {
        let (index, size) = (random.usize(..blocks.len()), random.usize(9..40) << 20);
        assert!(samples(&blocks[index]).all(|place| blocks[index][place] == index as u8 + 1));
        // At times more are freed at once than are kept.
        blocks[..if round % 50 == 0 { 12 } else { 0 }].fill(Vec::new());
        let mut block = if random.bool() { vec![0; size] } else { vec![1; size] };
        assert!(samples(&block).all(|place| block[place] == block[1]));
        samples(&block).for_each(|place| block[place] = index as u8 + 1);
        blocks[index] = block;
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
