from multiprocessing import Manager, Process

if __name__ == "__main__":
    with Manager() as manager:
        shared = manager.list()
        child = Process(target=shared.append, args=("from the child",))
        child.start()
        child.join()
        print(shared[0])
