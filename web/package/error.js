export class CardlawError extends Error {
  name = "CardlawError";

  /**
   * @param {string} message
   * @param {object} details
   */
  constructor(message, details) {
    super(message);
    Object.assign(this, details);
  }
}
