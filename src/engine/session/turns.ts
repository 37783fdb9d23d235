/** Lets requests share a session, until one task needs it to itself. */
export class Turns {
  private holder: object | null = null;
  private held: Promise<unknown> = Promise.resolve();
  private readonly underWay = new Set<Promise<unknown>>();

  isHeldBy(task: object): boolean {
    return this.holder === task;
  }

  async shared<Result>(task: object, work: () => Promise<Result>): Promise<Result> {
    while (this.holder && this.holder !== task) await this.held;
    const running = work();
    this.underWay.add(running);
    return running.finally(() => this.underWay.delete(running));
  }

  async alone<Result>(task: object, work: () => Promise<Result>): Promise<Result> {
    if (this.holder === task) return work();
    while (this.holder) await this.held;
    this.holder = task;
    const running = Promise.allSettled(this.underWay)
      .then(work)
      .finally(() => {
        this.holder = null;
      });
    this.held = Promise.allSettled([running]);
    return running;
  }
}
