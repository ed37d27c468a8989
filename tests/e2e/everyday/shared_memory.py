from multiprocessing import Lock, Pool, Process, shared_memory


def write(name, lock):
    memory = shared_memory.SharedMemory(name)
    with lock:
        memory.buf[0] = 42
    memory.close()


if __name__ == "__main__":
    with Pool(2) as pool:
        print(pool.map(abs, [-1, -2]))
    memory = shared_memory.SharedMemory(create=True, size=4096)
    writer = Process(target=write, args=(memory.name, Lock()))
    writer.start()
    writer.join()
    print(memory.buf[0])
    memory.close()
    memory.unlink()
